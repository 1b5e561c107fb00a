const NUMBER = /(?<sign>(?<![\p{L}\d])[-−]\p{Sc}?)?(?<digits>(?:\d+(?:[.,'’]\d+|\s\d{3}(?!\d))*)|(?<![\p{L}.])\.\d+)/u;

/** The first number in a text such as "£1,234.50" or "1.234,5 €". A function gives the mark only for a case of doubt. */
export function readNumber(text: string, decimalMark: string | (() => string)): number | undefined {
  const { sign, digits } = NUMBER.exec(text)?.groups ?? {};
  if (!digits) return undefined;
  const mark = typeof decimalMark === 'string' ? decimalMark : markIn(digits, decimalMark);
  const number = Number(digits.replaceAll(/\D/g, (found) => (found === mark ? '.' : '')));
  // Beyond this a number would silently lose digits.
  if (!(number <= Number.MAX_SAFE_INTEGER)) return undefined;
  return sign ? 0 - number : number;
}

/** The last mark is the decimal one, unless it repeats or stands where a thousands mark would. */
function markIn(digits: string, ifInDoubt: () => string): string | undefined {
  const marks = digits.match(/[.,]/g) ?? [];
  const last = marks.at(-1);
  if (marks.filter((mark) => mark === last).length > 1) return undefined;
  return /^[1-9]\d{0,2}[.,]\d{3}$/.test(digits) ? ifInDoubt() : last;
}

export function decimalMarkOf(language = 'en'): string {
  try {
    return (0.5).toLocaleString([language.replace('_', '-'), 'en']).includes(',') ? ',' : '.';
  } catch {
    return '.';
  }
}
