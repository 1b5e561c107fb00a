// Turns a value into what a typed column takes. Databases round and cut some values without a word, whatever their
// mode, so the judging is done here.
import { stringifyExact, type Exact } from '../../../../util/json/exact.ts';
import { UnfitItemError } from '../../../feeds/unfit.ts';
import { visit } from '../../values.ts';
import type { ColumnType } from './table.ts';

const NUMBER = /^([+-]?)(?=\.?\d)(\d*)(?:\.(\d*))?(?:e([+-]?\d{1,3}))?$/i;
const TIME = /^(\d{4}-\d\d-\d\d)(?:[T ](\d\d:\d\d)(?::(\d\d)(?:[.,](\d{1,9}))?)? ?(Z|[+-]\d\d(?::?\d\d)?)?)?$/i;
const YEAR_OR_MONTH = /^[12]\d{3}(-\d\d)?$/;
const MAX_NUMBER_LENGTH = 1000;
const NOISE = 1e-9;
const NO_TIME = 'is not a date or time in ISO 8601';
const BOOLEANS: Record<string, string> = { true: '1', false: '0', 1: '1', 0: '0' };

function refuse(why: string): never {
  throw new UnfitItemError(why);
}

/** Throws an UnfitItemError that ends the sentence "The value …". */
export function cellOf(value: Exclude<Exact, null>, type: ColumnType, refusesNul: boolean): string {
  visit(value, (inner, path) => {
    for (const text of [inner, path.at(-1)]) {
      if (typeof text !== 'string') continue;
      if (refusesNul && text.includes('\0')) refuse('holds a NUL character');
      if (/\p{Cs}/u.test(text)) refuse('holds half a surrogate pair');
    }
  });
  return convert(value, type);
}

function convert(value: Exclude<Exact, null>, type: ColumnType): string {
  const text = typeof value === 'string' ? value : stringifyExact(value);
  switch (type.kind) {
    case 'text':
      return textCell(text, type);
    case 'integer':
      return integerCell(typeof value === 'boolean' ? BOOLEANS[text]! : text, type);
    case 'decimal':
      return decimalCell(typeof value === 'number' ? withoutNoise(value, type.scale) : text, type);
    case 'float':
      return floatCell(text, type);
    case 'boolean':
      return /^(true|false|1|0)$/i.test(text) ? BOOLEANS[text.toLowerCase()]! : refuse('is not true or false');
    case 'date':
    case 'time':
      return timeCell(typeof value === 'string' ? value : refuse(NO_TIME), type);
    case 'enum':
      return type.labels.includes(text) ? text : refuse(`is not one of ${type.labels.slice(0, 20).join(', ')}`);
    case 'json':
    case 'any':
      return jsonCell(value, type.kind === 'any' ? typeof value === 'bigint' : type.roundsIntegers);
    case 'array':
      return Array.isArray(value) ? arrayCell(value, type.of) : refuse('is not a list');
    case 'other':
      if (type.readsNumbers && NUMBER.test(text.trim()) && String(Number(text)) !== text) {
        refuse('would be changed into a number');
      }
      return text;
  }
}

function textCell(text: string, { characters = Infinity, bytes }: ColumnType & { kind: 'text' }): string {
  const length = text.length > characters ? text.replaceAll(/[\uDC00-\uDFFF]/g, '').length : 0;
  if (length > characters) refuse(`has ${length} characters`);
  if (bytes !== undefined && Buffer.byteLength(text) > bytes) refuse(`has ${Buffer.byteLength(text)} bytes`);
  return text;
}

/** A number's digits before and after the point, with no needless zero and no exponent. */
function digitsOf(text: string): { whole: string; fraction: string; plain: string; significant: number } {
  const match = text.length <= MAX_NUMBER_LENGTH ? NUMBER.exec(text.trim()) : null;
  const [, sign, before = '', after = '', exponent = 0] = match ?? refuse('is not a number');
  const point = before.length + Number(exponent);
  const digits = ('0'.repeat(Math.max(0, -point)) + before + after).padEnd(point, '0');
  const whole = digits.slice(0, Math.max(0, point)).replace(/^0+/, '');
  const fraction = digits.slice(Math.max(0, point)).replace(/0+$/, '');
  const significant = (whole + fraction).replaceAll(/^0+|0+$/g, '').length;
  const plain = `${sign === '-' && significant > 0 ? '-' : ''}${whole || '0'}${fraction && `.${fraction}`}`;
  return { whole, fraction, plain, significant };
}

function integerCell(text: string, { min, max }: ColumnType & { kind: 'integer' }): string {
  const { fraction, plain } = digitsOf(text);
  if (fraction) refuse('is not a whole number');
  return BigInt(plain) < min || BigInt(plain) > max ? refuse(`is not between ${min} and ${max}`) : plain;
}

/** 19.99 * 3 is 59.96999999999999, and means 59.97. */
function withoutNoise(value: number, scale = Infinity): string {
  const rounded = scale >= 0 && scale <= 6 ? Number(value.toFixed(scale)) : value;
  return String(Math.abs(rounded - value) < NOISE ? rounded : value);
}

function decimalCell(text: string, { precision, scale, digits }: ColumnType & { kind: 'decimal' }): string {
  const { whole, fraction, plain, significant } = digitsOf(text);
  if (scale !== undefined && significant > 0) {
    const decimals = fraction.length || significant - whole.length;
    if (decimals > scale) refuse('would be rounded');
    if (whole.length > Math.max(0, precision! - scale)) refuse('is too large');
  }
  const isInteger = !fraction && BigInt.asIntN(64, BigInt(plain)) === BigInt(plain);
  if (digits !== undefined && significant > digits && !isInteger && !isHeld(plain)) refuse('would be rounded');
  return plain;
}

/** Such a column is made for numbers that are close enough, but no id or price may change. */
function floatCell(text: string, { isSingle, scale = Infinity }: ColumnType & { kind: 'float' }): string {
  const { fraction, plain } = digitsOf(text);
  const held = isSingle ? Math.fround(Number(plain)) : Number(plain);
  if (!Number.isFinite(held)) refuse('is too large');
  const isClose = isHeld(plain, held, isSingle) || (fraction.length > 2 && Math.abs(Number(plain)) < 1e5);
  return isClose && fraction.length <= scale ? String(Number(plain)) : refuse('would be rounded');
}

/** Whether the nearest binary number reads as the same digits. */
function isHeld(plain: string, held = Number(plain), isSingle = false): boolean {
  const read = isSingle ? held.toPrecision(Math.min(100, digitsOf(plain).significant || 1)) : String(held);
  return Number.isFinite(held) && digitsOf(read).plain === plain;
}

/**
 * The column's type says how finely a time is wanted, so the rest is left off. A time with no offset is taken to be in
 * UTC, and a year, a month or a day to be its start.
 */
function timeCell(given: string, type: ColumnType & { kind: 'date' | 'time' }): string {
  const text = YEAR_OR_MONTH.test(given) ? `${given}-01-01`.slice(0, 10) : given;
  const [, date, minute = '00:00', second = '00', decimals = '', zone = 'Z'] = TIME.exec(text) ?? refuse(NO_TIME);
  const local = `${date}T${minute}:${second}`;
  const offset = /z/i.test(zone) ? 'Z' : `${zone.slice(0, 3)}:${zone.length > 3 ? zone.slice(-2) : '00'}`;
  const instant = new Date(local + offset);
  // Date takes 30 February for a day in March.
  if (Number.isNaN(instant.getTime()) || !new Date(`${local}Z`).toISOString().startsWith(local)) refuse(NO_TIME);
  if (type.kind === 'date') return date!;
  if (type.form === 'asGiven') return text;
  const fraction = decimals.slice(0, type.decimals).replace(/0+$/, '');
  const utc = `${instant.toISOString().slice(0, -5).replace('T', ' ')}${fraction && `.${fraction}`}`;
  return type.form === 'zoned' ? `${utc}+00` : utc;
}

function jsonCell(value: Exact, roundsIntegers = false): string {
  if (roundsIntegers) {
    visit(value, (inner) => {
      if (typeof inner === 'bigint' && BigInt.asIntN(64, inner) !== inner) refuse('has an integer beyond 64 bits');
    });
  }
  return stringifyExact(value);
}

/** As PostgreSQL writes an array. */
function arrayCell(values: Exact[], of: ColumnType): string {
  const entries = values.map((entry) => {
    if (entry === null) return 'NULL';
    if (Array.isArray(entry) && of.kind !== 'json') return arrayCell(entry, of);
    try {
      return `"${convert(entry, of).replaceAll(/["\\]/g, '\\$&')}"`;
    } catch (error) {
      throw error instanceof UnfitItemError ? new UnfitItemError(`has an entry that ${error.message}`) : error;
    }
  });
  return `{${entries.join()}}`;
}
