import { existsSync } from 'node:fs';
import { dirname, posix, resolve } from 'node:path';
import { UsageError } from '../../errors.ts';
import { Lines } from '../../seeds/lines.ts';
import { rowReader } from '../../seeds/rows.ts';
import { MAX_RECORD_LENGTH } from '../../seeds/seed.ts';
import { bytesOf, DamageError, nameOf } from '../../seeds/source.ts';
import { textOf } from '../../seeds/text.ts';
import { readDomains } from './domains.ts';
import { isS3, type Complain } from './files.ts';
import { headerOf, lettersOf, type Header } from './sheet-header.ts';
import type { Wanted } from './plan.ts';

const EXAMPLE = 'Its first row should name the columns, as in: path,id,licensed domains';
/** What a spreadsheet makes of a long number. The digits are lost. */
const ROUNDED_NUMBER = /^\d(?:[.,]\d+)?E\+\d+$/;

export function isSheet(place: string): boolean {
  return place === '-' || /\.(?:csv|tsv|txt|xlsx?|ods)(?:\.gz)?$/i.test(place);
}

/** Reads a CSV of paths, ids and licensed domains. */
export async function readSheet(sheet: string, complain: Complain): Promise<Wanted[]> {
  try {
    return await readRows(new Lines(textOf(bytesOf(sheet))), sheet, complain);
  } catch (cause) {
    if (cause instanceof DamageError) throw new UsageError(`${sheet}: ${cause.message}. Save it again.`, { cause });
    if (cause instanceof UsageError) throw new UsageError(cause.message.replace(nameOf(sheet), sheet), { cause });
    throw cause;
  }
}

async function readRows(lines: Lines, sheet: string, complain: Complain): Promise<Wanted[]> {
  while ((await lines.fill()) && !lines.at(0)!.trim()) lines.skip(1);
  const header = headerOf(lines.window());
  if (!header) throw new UsageError(`${sheet} has no column called "path". ${EXAMPLE}`);
  const { cells: names, path, id, domains, delimiter } = header;
  const unused = names.filter((name, at) => name && ![path, id, domains].includes(at));
  if (unused.length > 0 && (id < 0 || domains < 0)) {
    const missing = [id < 0 && '"id"', domains < 0 && '"licensed domains"'].filter(Boolean).join(' or ');
    complain(sheet, `It has no column called ${missing}. These were not used: ${unused.join(', ').slice(0, 200)}`);
  }

  const readRow = rowReader(delimiter, (cells) => cells.length === names.length && /\.\w{3,4}$/.test(cells[path]!));
  const lineAt = (offset: number): string | undefined => lines.at(offset);
  const wanted: Wanted[] = [];
  lines.skip(header.offset);
  while (await lines.fill()) {
    const where = `${sheet}, line ${lines.number}`;
    const isTooLong = lines.at(0)!.length > MAX_RECORD_LENGTH;
    const { cells, lineCount } = isTooLong ? { cells: undefined, lineCount: 1 } : readRow(lineAt);
    lines.skip(lineCount);
    const row = cells
      ? wantedBy(cells, header, sheet, (problem) => complain(where, problem))
      : complain(where, isTooLong ? 'The line is too long.' : 'A quote is not closed, or has text after it.');
    if (row) wanted.push(row);
  }
  return wanted;
}

function wantedBy(cells: string[], header: Header, sheet: string, complain: (why: string) => void): Wanted | void {
  const path = cells[header.path] ?? '';
  const id = cells[header.id]?.normalize() || undefined;
  const filled = cells.filter((cell) => cell && cell !== '\x1a');
  const isNote = filled.length === 1 && /^#(?!.*\.\w{3,4}$)/.test(filled[0]!);
  // Files that were joined repeat their header.
  if (filled.length === 0 || isNote || lettersOf(path) === lettersOf(header.cells[header.path]!)) return;
  if (!path) return complain('The row has no path.');
  if (/^https?:/i.test(path)) return complain('The path is a web address. Download the picture, and give its path.');
  if (id && ROUNDED_NUMBER.test(id)) {
    return complain(`A spreadsheet has rounded the id to ${id}. Format the column as text, and enter the ids again.`);
  }

  // Where the domains come last, a list of them needs no quotes.
  const width = header.cells.findLastIndex(Boolean) + 1;
  const isOpenEnded = header.domains === width - 1;
  if (!isOpenEnded && cells.slice(header.cells.length).some(Boolean)) {
    return complain(`The row has more cells than the header. Put quotes round any that holds a "${header.delimiter}".`);
  }
  const wanted = { ...locate(path, sheet), id };
  if (header.domains < 0) return wanted;
  const { domains, unclear } = readDomains(
    cells.slice(header.domains, isOpenEnded ? undefined : header.domains + 1).join(),
  );
  if (unclear.length > 0)
    complain(`"${unclear.join(' ').slice(0, 100)}" is no domain such as example.com, and was left out.`);
  return { ...wanted, licensedDomains: domains };
}

/** A relative path starts from the sheet's folder. */
function locate(path: string, sheet: string): { source: string; name: string } {
  if (isS3(path)) return { source: path, name: posix.basename(path) };
  const name = posix.normalize(path.replaceAll('\\', '/'));
  if (isS3(sheet)) return { source: sheet.replace(/[^/]*$/, () => name), name };
  // Systems differ in how they spell accents in file names.
  const spellings = [name, path, name.normalize('NFC'), name.normalize('NFD')];
  const sources = [...new Set(spellings)].map((spelling) => resolve(dirname(sheet), spelling));
  return { source: (sources.length > 1 && sources.find((source) => existsSync(source))) || sources[0]!, name };
}
