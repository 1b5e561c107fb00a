import { existsSync } from 'node:fs';
import { dirname, posix, resolve } from 'node:path';
import { UsageError } from '../../errors.ts';
import { isComment, Lines } from '../../seeds/lines.ts';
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
const FILE_ENDING = /\.\w{3,4}$/;

interface Row {
  picture?: Wanted;
  problem?: string;
}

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

  const readRow = rowReader(delimiter, (cells) => cells.length === names.length && FILE_ENDING.test(cells[path]!));
  const lineAt = (offset: number): string | undefined => lines.at(offset);
  const wanted: Wanted[] = [];
  lines.skip(header.offset);
  while (await lines.fill()) {
    const where = `${sheet}, line ${lines.number}`;
    const isTooLong = lines.at(0)!.length > MAX_RECORD_LENGTH;
    const { cells, lineCount } = isTooLong ? { cells: undefined, lineCount: 1 } : readRow(lineAt);
    lines.skip(lineCount);
    const unreadable = isTooLong ? 'The line is too long.' : 'A quote is not closed, or has text after it.';
    const { picture, problem }: Row = cells ? rowOf(cells, header, sheet) : { problem: unreadable };
    if (picture) wanted.push(picture);
    if (problem) complain(where, problem);
  }
  return wanted;
}

function rowOf(cells: string[], header: Header, sheet: string): Row {
  const path = cells[header.path] ?? '';
  const id = cells[header.id]?.normalize() || undefined;
  const filled = cells.filter((cell) => cell && cell !== '\x1a');
  const isNote = filled.length === 1 && isComment(filled[0]!) && !FILE_ENDING.test(filled[0]!);
  // Files that were joined repeat their header.
  if (filled.length === 0 || isNote || lettersOf(path) === lettersOf(header.cells[header.path]!)) return {};
  if (!path) return { problem: 'The row has no path.' };
  if (/^https?:/i.test(path)) return { problem: 'The path is a web address. Download the picture, and give its path.' };
  if (id && ROUNDED_NUMBER.test(id)) {
    return {
      problem: `A spreadsheet has rounded the id to ${id}. Format the column as text, and enter the ids again.`,
    };
  }

  // Where the domains come last, a list of them needs no quotes.
  const isOpenEnded = header.domains === header.cells.findLastIndex(Boolean);
  if (!isOpenEnded && cells.slice(header.cells.length).some(Boolean)) {
    return { problem: `The row has too many cells. Put quotes round any that holds a "${header.delimiter}".` };
  }
  const picture = { ...locate(path, sheet), id };
  if (header.domains < 0) return { picture };
  const { domains, unclear } = readDomains(
    isOpenEnded ? cells.slice(header.domains).join() : (cells[header.domains] ?? ''),
  );
  const words = unclear.join(' ').slice(0, 100);
  return {
    picture: { ...picture, licensedDomains: domains },
    problem: words && `"${words}" is no domain such as example.com, and was left out.`,
  };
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
