// SQS refuses control characters, half surrogate pairs, U+FFFE and U+FFFF, and JSON.stringify leaves the last two raw.
// Each travels as a mark and four hex digits. The mark is a noncharacter that SQS allows, and is escaped likewise.
const MARK = '\ufdd0';
const FORBIDDEN = /[^\t\n\r -\ud7ff\ue000-\ufdcf\ufdd1-\ufffd\u{10000}-\u{10ffff}]/gu;
const ESCAPED = /\ufdd0([0-9a-f]{4})/g;

export function escapeBody(text: string): string {
  return text.replace(FORBIDDEN, (character) => MARK + character.charCodeAt(0).toString(16).padStart(4, '0'));
}

export function unescapeBody(body: string): string {
  return body.replace(ESCAPED, (_, hex: string) => String.fromCharCode(parseInt(hex, 16)));
}
