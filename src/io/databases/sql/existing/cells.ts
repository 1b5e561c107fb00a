// Turns a value into what a typed column takes. Databases round and cut some values without a word, whatever their
// mode, so the judging is done here.
import { stringifyExact, type Exact } from '../../../../util/json/exact.ts';
import { UnfitItemError } from '../../../feeds/unfit.ts';
import { visit } from '../../values.ts';
import type { ColumnType } from './table.ts';

const NUMBER = /^([+-]?)(?=\.?\d)(\d*)(?:\.(\d*))?(?:e([+-]?\d{1,3}))?$/i;
const TIME = /^(\d{4}-\d\d-\d\d)(?:[T ](\d\d:\d\d)(?::(\d\d)(?:[.,](\d{1,9}))?)? ?(Z|[+-]\d\d(?::?\d\d)?)?)?$/i;
const MAX_NUMBER_LENGTH = 1000;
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
      return decimalCell(text, type);
    case 'float':
      return floatCell(text, type);
    case 'boolean':
      return /^(true|false|1|0)$/i.test(text) ? BOOLEANS[text.toLowerCase()]! : refuse('is not true or false');
    case 'date':
    case 'time':
      return timeCell(text, type);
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

function decimalCell(text: string, { precision, scale, digits }: ColumnType & { kind: 'decimal' }): string {
  const { whole, fraction, plain, significant } = digitsOf(text);
  if (scale !== undefined && significant > 0) {
    const decimals = fraction.length || significant - whole.length;
    if (decimals > scale) refuse('would be rounded');
    if (whole.length > Math.max(0, precision! - scale)) refuse('is too large');
  }
  const isInteger = !fraction && BigInt.asIntN(64, BigInt(plain)) === BigInt(plain);
  if (digits !== undefined && significant > digits && !isInteger) floatCell(text, { kind: 'float', isSingle: false });
  return plain;
}

/** It fits if the nearest binary number reads as the same digits. */
function floatCell(text: string, { isSingle, scale = Infinity }: ColumnType & { kind: 'float' }): string {
  const { fraction, plain, significant } = digitsOf(text);
  const held = isSingle ? Math.fround(Number(plain)) : Number(plain);
  if (!Number.isFinite(held)) refuse('is too large');
  const read = isSingle ? held.toPrecision(Math.min(100, significant || 1)) : String(held);
  return digitsOf(read).plain !== plain || fraction.length > scale ? refuse('would be rounded') : String(Number(plain));
}

/** A time with no offset is taken to be in UTC, and a date to be its midnight. */
function timeCell(text: string, type: ColumnType & { kind: 'date' | 'time' }): string {
  const unreadable = 'is not a date or time in ISO 8601';
  const [, date, minute = '00:00', second = '00', decimals = '', zone = 'Z'] = TIME.exec(text) ?? refuse(unreadable);
  const [local, fraction] = [`${date}T${minute}:${second}`, decimals.replace(/0+$/, '')];
  const offset = /z/i.test(zone) ? 'Z' : `${zone.slice(0, 3)}:${zone.length > 3 ? zone.slice(-2) : '00'}`;
  const instant = new Date(local + offset);
  // Date takes 30 February for a day in March.
  if (Number.isNaN(instant.getTime()) || !new Date(`${local}Z`).toISOString().startsWith(local)) refuse(unreadable);
  if (type.kind === 'date') {
    return `${minute}:${second}${fraction}` === '00:00:00'
      ? date!
      : refuse('would lose its time of day. To allow that, use columns=column:field.date');
  }
  if (type.form === 'asGiven') return text;
  if (fraction.length > type.decimals)
    refuse('would lose a fraction of a second. To allow that, use columns=column:field.second');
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
