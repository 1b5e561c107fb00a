import Papa from 'papaparse';
import { LOOKAHEAD } from './lines.ts';

export interface Row {
  /** Trimmed. Undefined if the quotes are wrong. */
  cells: string[] | undefined;
  lineCount: number;
}

/**
 * Returns a function that reads the row which starts at line 0 of `lineAt`. A row with bad quotes takes up one line
 * only, so that reading goes on with the next. `isRow` recognises a line that an unclosed quote must not swallow.
 */
export function rowReader(
  delimiter: string,
  isRow: (cells: string[]) => boolean = () => false,
): (lineAt: (offset: number) => string | undefined) => Row {
  const parser = new Papa.Parser({ delimiter, newline: '\n' });
  const paddedQuote = new RegExp(`(^|[${delimiter.replace(/[\\\]^]/, '\\$&')}]) *("[^"]*(?:""[^"]*)*(?:"|$))`, 'g');

  function cellsOf(text: string): string[] | undefined {
    if (!text.includes('"')) return text.split(delimiter).map((cell) => cell.trim());
    const tight = text.includes(' "') ? text.replace(paddedQuote, '$1$2') : text;
    const { data, errors } = parser.parse(tight.trimEnd(), 0, false) as Papa.ParseResult<string[]>;
    return errors.length === 0 && data.length === 1 ? data[0]!.map((cell) => cell.trim()) : undefined;
  }

  return (lineAt) => {
    let text = lineAt(0)!;
    const cells = cellsOf(text);
    for (let offset = 1; !cells && offset < LOOKAHEAD; offset++) {
      const line = lineAt(offset);
      if (line === undefined) break;
      text += `\n${line}`;
      const closesQuote = line.split('"').length % 2 === 0;
      if (closesQuote) {
        const joined = cellsOf(text);
        return { cells: joined, lineCount: joined ? offset + 1 : 1 };
      }
      if (isRow(cellsOf(line) ?? [])) break;
    }
    return { cells, lineCount: 1 };
  };
}
