import { oncePer } from '../../../util/collections.ts';
import { RequestError } from '../../../util/errors.ts';
import { formatCount } from '../../../util/text/figures.ts';
import { attributeOf, walk, type Node } from '../tree/node.ts';
import { readableTextOf } from '../tree/write-out.ts';

/** Spans let a few bytes ask for a vast grid. */
const MAX_CELLS = 5_000_000;

/** For each row, the cell that covers each column. */
export type Grid = (Node | undefined)[][];

/** The nearest descendants with these names, leaving out those of an inner table. */
function partsOf(holder: Node, ...names: string[]): Node[] {
  const parts: Node[] = [];
  walk(holder, {
    enter(node) {
      if (node === holder) return true;
      if (names.includes(node.name)) parts.push(node);
      return node.name !== 'table' && !names.includes(node.name);
    },
  });
  return parts;
}

function span(cell: Node, name: string): number {
  const given = Number.parseInt(attributeOf(cell, name) ?? '', 10);
  return given >= 0 ? given : 1;
}

export function gridOf(table: Node): Grid {
  return [...cellsByRow(table).values()];
}

function cellsByRow(table: Node): Map<Node, Grid[number]> {
  const all = partsOf(table, 'tr');
  const inFooter = (row: Node): boolean => row.parent!.name === 'tfoot';
  const rows = [...all.filter((row) => !inFooter(row)), ...all.filter(inFooter)];
  const grid: Grid = rows.map(() => []);
  let width = 0;
  let placed = 0;
  rows.forEach((row, y) => {
    let x = 0;
    for (const cell of partsOf(row, 'td', 'th')) {
      while (grid[y]![x]) x++;
      const columns = Math.min(span(cell, 'colspan') || 1, 1000);
      const height = span(cell, 'rowspan') || Infinity;
      width = Math.max(width, x + columns);
      for (let down = y; down < y + height && rows[down]?.parent === row.parent; down++) {
        placed += columns;
        if (Math.max(placed, width * rows.length) > MAX_CELLS) {
          const most = formatCount(MAX_CELLS);
          throw new RequestError('table-too-large', `A table spans more than ${most} cells. Select its rows instead.`);
        }
        for (let across = x; across < x + columns; across++) grid[down]![across] ??= cell;
      }
    }
  });
  const padded = (cells: Grid[number]): Grid[number] => Array.from({ length: width }, (_, x) => cells[x]);
  return new Map(grid.flatMap((cells, y) => (cells.length > 0 ? [[rows[y]!, padded(cells)]] : [])));
}

export function tableAround(node: Node): Node | undefined {
  let table = node.parent;
  while (table && table.name !== 'table') table = table.parent;
  return table;
}

/** Each row asks for its table's layout, so that is kept, as is the refusal of one that is too large. */
const laidOut = oncePer((table: Node): Map<Node, Grid[number]> | Error => {
  try {
    return cellsByRow(table);
  } catch (error) {
    return error as Error;
  }
});

function layoutOf(table: Node): Map<Node, Grid[number]> {
  const layout = laidOut(table);
  if (layout instanceof Error) throw layout;
  return layout;
}

/** The cell that covers each column of a row, which may be that of a row above. A row of headings has none. */
export function cellsOfRow(row: Node): Grid[number] {
  const table = row.name === 'tr' ? tableAround(row) : undefined;
  const cells = (table && layoutOf(table).get(row)) ?? [];
  return isHeadingRow(cells) ? [] : cells;
}

/** The heading of a column, counted from 0, if the table begins with rows of headings. */
export function headingAt(table: Node, column: number): string {
  const texts = new Set<string>();
  for (const cells of layoutOf(table).values()) {
    if (!isHeadingRow(cells)) break;
    if (cells[column]) texts.add(readableTextOf(cells[column]));
  }
  return [...texts].join(' ').trim();
}

/** A cell that spans many places is read once. */
export function mapCells(grid: Grid, read: (cell: Node) => string): string[][] {
  const texts = new Map<Node, string>();
  const textOf = (cell: Node): string => texts.get(cell) ?? texts.set(cell, read(cell)).get(cell)!;
  return grid.map((cells) => cells.map((cell) => (cell ? textOf(cell) : '')));
}

export function rowsOf(table: Node): string[][] {
  return mapCells(gridOf(table), readableTextOf);
}

function isHeadingRow(cells: Grid[number]): boolean {
  return cells.every((cell) => !cell || cell.name === 'th' || cell.parent?.parent?.name === 'thead');
}

/** Headings on several rows are joined. With no heading row, the first row serves. */
export function recordsOf(table: Node): Record<string, string>[] {
  const grid = gridOf(table);
  const rows = mapCells(grid, readableTextOf);
  const firstDataRow = grid.findIndex((cells) => !isHeadingRow(cells));
  const headings = rows.slice(0, Math.max(1, firstDataRow));
  const taken = new Set<string>();
  const keys = (rows[0] ?? []).map((_, x) => {
    const heading = [...new Set(headings.map((cells) => cells[x]))].filter(Boolean).join(' ') || `column ${x + 1}`;
    let key = heading;
    while (taken.has(key)) key += ` (${x + 1})`;
    taken.add(key);
    return key;
  });
  return rows.slice(headings.length).map((cells) => Object.fromEntries(keys.map((key, x) => [key, cells[x]!])));
}
