/** `replaceAll` a piece at a time. On a page with millions of matches, the built-in one takes gigabytes. */
export function replaceEvery(text: string, from: string, to: string): string {
  if (!text.includes(from)) return text;
  const pieces: string[] = [];
  for (let start = 0; start < text.length;) {
    const cut = text.indexOf(from, start + 65_536);
    const end = cut < 0 ? text.length : cut;
    pieces.push(text.slice(start, end).split(from).join(to));
    start = end;
  }
  return pieces.join('');
}

/** V8 keeps a slice of 13 characters or more as a view, which holds the whole page in memory. This makes a copy. */
export function detached(text: string): string {
  return text.length < 13 ? text : ` ${text}`.slice(1);
}

const NAME_SLOTS = 2048;
const LONGEST_KEPT_NAME = 40;
const writtenNames = Array.from({ length: NAME_SLOTS }, () => '');
const foldedNames = [...writtenNames];

/** A property's name is V8's one copy of that text, which compares and hashes in a single step. */
const unique = (text: string): string => Object.keys({ [text]: 0 })[0]!;

/** A tag's or an attribute's name in lower case. Pages repeat a few dozen, so each is made once and found by `hash`. */
export function nameAt(source: string, start: number, end: number, hash: number): string {
  const slot = hash & (NAME_SLOTS - 1);
  const known = writtenNames[slot]!;
  let isKnown = known.length === end - start;
  for (let at = 0; isKnown && at < known.length; at++) isKnown = known.charCodeAt(at) === source.charCodeAt(start + at);
  if (isKnown) return foldedNames[slot]!;

  const written = source.slice(start, end);
  const folded = replaceEvery(written.toLowerCase(), '\0', '\uFFFD');
  if (written.length > LONGEST_KEPT_NAME) return folded;
  writtenNames[slot] = unique(written);
  return (foldedNames[slot] = unique(folded));
}
