import { layoutOf, SEPARATOR_LINE, type Layout } from './layout.ts';
import { isComment, withoutComment, type Lines } from './lines.ts';
import { rowReader, type Row } from './rows.ts';
import { MAX_RECORD_LENGTH, seedFrom, TOO_LONG, urlLikeness, type Report, type Seed } from './seed.ts';

const BAD_QUOTES = 'A quote on this line is not closed, or has text after it. Within a quoted field, write " as "".';

/** Reads a plain list, or a table with any usual delimiter. */
export async function* tableSeeds(lines: Lines, report: Report): AsyncGenerator<Seed> {
  while ((await lines.fill()) && !lines.at(0)!.trim()) lines.skip(1);
  const layout = layoutOf(lines.window().map((line) => (line.length > MAX_RECORD_LENGTH ? '' : line)));
  const { header, doubt, urlColumn } = layout;
  if (doubt) report({ line: lines.number + doubt.offset, message: doubt.message });

  const headerLine = header ? lines.number + header.offset : 0;
  const readRow = readerFor(layout);
  const toSeed = seedMaker(layout, report);
  const lineAt = (offset: number): string | undefined => lines.at(offset);

  while (await lines.fill()) {
    const [line, text] = [lines.number, lines.at(0)!];
    if (text.length > MAX_RECORD_LENGTH) {
      report({ line, message: TOO_LONG });
      lines.skip(1);
    } else if (line !== headerLine && (isComment(text) || SEPARATOR_LINE.test(text) || text === '\x1a')) {
      if (urlColumn > 0 && /^#\S/.test(text) && urlLikeness(readRow(lineAt).cells?.[urlColumn] ?? '')) {
        report({
          line,
          message: 'This row starts with #, so it was taken for a comment. To keep it, quote its first cell.',
        });
      }
      lines.skip(1);
    } else {
      const { cells, lineCount } = readRow(lineAt);
      lines.skip(lineCount);
      if (line === headerLine || (line < headerLine && !(cells && isStraySeed(cells, layout)))) continue;
      if (!cells) report({ line, message: BAD_QUOTES });
      for (const row of !cells ? [] : layout.isRowOfUrls ? cells.map((cell) => [cell]) : [cells]) {
        const seed = toSeed(row, line);
        if (seed) yield seed;
      }
    }
  }
}

function readerFor(layout: Layout): (lineAt: (offset: number) => string | undefined) => Row {
  if (layout.delimiter) return rowReader(layout.delimiter, (cells) => isSeedRow(cells, layout));
  return (lineAt) => ({ cells: [withoutComment(lineAt(0)!)], lineCount: 1 });
}

/** Tells a row from a title, a note or a line of a long cell. */
function isSeedRow(cells: string[], { header, urlColumn, delimiter }: Layout): boolean {
  const isWhole = header ? cells.length === header.cells.length : cells.length > 1 || !delimiter;
  return isWhole && !cells[0]!.endsWith(':') && urlLikeness(cells[urlColumn] ?? '') > 0;
}

/** Seeds stand above the header when files were sorted or joined. */
function isStraySeed(cells: string[], layout: Layout): boolean {
  return isSeedRow(cells, layout) || urlLikeness(cells[0]!) === 2;
}

function seedMaker(layout: Layout, report: Report): (cells: string[], line: number) => Seed | undefined {
  const { header, urlColumn, delimiter } = layout;
  const names = fieldNames(header?.cells ?? []);
  const urlName = header?.cells[urlColumn]?.toLowerCase();

  return (cells, line) => {
    const width = cells.findLastIndex(Boolean) + 1;
    const url = cells[urlColumn] ?? '';
    // Files that were joined repeat their header.
    if (width === 0 || (url && url.toLowerCase() === urlName)) return undefined;
    if (header && width > names.length) {
      const message = `This row has ${width} cells and the header has ${names.length}. Put quotes round any cell that holds a "${delimiter}".`;
      return report({ line, message });
    }
    const fields: [string, string][] = [];
    cells.forEach((cell, column) => {
      if (cell && column !== urlColumn) fields.push([names[column] ?? `column${column + 1}`, cell]);
    });
    return seedFrom(url, fields, line, report);
  };
}

/** `Name` and `NAME` give the same field as `name`, while `productId` stays as it is. */
function fieldNames(header: string[]): string[] {
  const uses = new Map<string, number>();
  return header.map((cell, column) => {
    const written = cell.replace(/^#\s*(?=\S)/, '').replace(/\s+/g, ' ');
    const name = (/^\p{Ll}/u.test(written) ? written : written.toLowerCase()) || `column${column + 1}`;
    const use = (uses.get(name) ?? 0) + 1;
    uses.set(name, use);
    return use > 1 ? `${name}_${use}` : name;
  });
}
