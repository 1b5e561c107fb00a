import { RequestError } from '../../errors.ts';
import { formatCount } from '../../text/figures.ts';
import { attributeOf, type Node, walk } from '../tree/node.ts';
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
  return grid.filter((cells) => cells.length > 0).map((cells) => Array.from({ length: width }, (_, x) => cells[x]));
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
