/** A shorter value turns up in ordinary text by chance, and hiding it there would do harm. */
export const SHORTEST_RECOGNISED = 6;

export const ESCAPES: Record<'form' | 'json' | 'url', (value: string) => string> = {
  form: (value) => new URLSearchParams({ '': value }).toString().slice(1),
  json: (value) => JSON.stringify(value).slice(1, -1),
  url: (value) => encodeURIComponent(value),
};

/** The ways in which a site may write a secret back: as it is, or escaped for a URL, a form, JSON or HTML. */
export function echoesOf(value: string): string[] {
  if (value.length < SHORTEST_RECOGNISED) return [];
  const inText = value.replaceAll('&', '&amp;').replaceAll('<', '&lt;').replaceAll('>', '&gt;');
  const quoted = inText.replaceAll('"', '&quot;');
  return [
    value,
    ...Object.values(ESCAPES).map((escape) => escape(value)),
    // PHP writes JSON so.
    ESCAPES.json(value).replaceAll('/', '\\/'),
    inText,
    quoted,
    ...['&#39;', '&#039;', '&#x27;'].map((mark) => quoted.replaceAll("'", mark)),
  ];
}

/** Finds the longest of these texts that fits, as its one group. */
export function anyOf(texts: Iterable<string>): RegExp {
  const longestFirst = [...texts].sort((a, b) => b.length - a.length);
  return new RegExp(`(${longestFirst.map((text) => text.replaceAll(/[\\^$.*+?()[\]{}|]/g, '\\$&')).join('|')})`, 'g');
}
