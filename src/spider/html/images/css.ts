import { USUAL_WIDTH, type Candidate } from './candidates.ts';

/** A declaration that names an image, or that may show one which is defined elsewhere. */
export interface CssDeclaration {
  /** Undefined if it holds for any page, as in a style attribute. */
  selector?: string;
  /** The custom property or the animation that it belongs to. It shows nothing until that is used. */
  defines?: string;
  /** The custom properties and animations that it uses. */
  uses: string[];
  /** The candidates of each image. */
  images: Candidate[][];
}

export interface CssAddresses {
  declarations: CssDeclaration[];
  imports: string[];
}

type Block = Pick<CssDeclaration, 'selector' | 'defines'>;

const quoted = (quote: string): string => String.raw`${quote}([^${quote}\\\n]*(?:\\[^][^${quote}\\\n]*)*)${quote}?`;
const TOKEN = new RegExp(
  String.raw`/\*[^]*?(?:\*/|$)|\\[^]|(url\(\s*)?(?:${quoted('"')}|${quoted("'")})|url\(([^)\\]*(?:\\[^][^)\\]*)*)|@?[\w.-]+\(?|[;{}()]`,
  'gi',
);
/** Only a statement with one of these is taken apart. */
const ADDRESS = /url\(|image-set\(|@import/gi;
const ADDRESS_OR_NAME = new RegExp(`${ADDRESS.source}|--|animation`, 'gi');
/** What may hold a brace or a semicolon that ends nothing. */
const OPAQUE = new RegExp(String.raw`/\*[^]*?(?:\*/|$)|\\[^]|${quoted('"')}|${quoted("'")}`, 'y');
/** Their addresses are of fonts, scripts and the like. */
const NO_IMAGE = /^(src|cursor|(-\w+-)?(behavior|binding|filter|clip-path)|@.*)$/;
const TAKES_IMAGE = /^(--.*|(-\w+-)?(background|mask|content|list-style|border-image)(-image|-source)?)$/;
const ANIMATION = /^(-\w+-)?animation(-name)?$/;
const FONT = /\.(woff2?|[ot]tf|eot)([?#]|$)/i;
/** Nesting can double a selector's length at each level. One that is longer than this holds for any page. */
const MAX_SELECTOR_LENGTH = 20_000;

/** Most CSS in a page has no address. */
export function mayHaveAddress(css: string): boolean {
  return css.search(ADDRESS) >= 0;
}

/** The candidates of each image in a style attribute. */
export function imagesInStyle(css: string): Candidate[][] {
  return mayHaveAddress(css) ? addressesInCss(css).declarations.flatMap(({ images }) => images) : [];
}

/** The declarations that have an address, and the imports. */
export function addressesInCss(css: string): CssAddresses {
  return read(css, ADDRESS);
}

/** The same, and also the declarations that may show an image which another defines. */
export function addressesAndUsesInCss(css: string): CssAddresses {
  return read(css, ADDRESS_OR_NAME);
}

/** Only addresses and their selectors are wanted, from CSS that may be broken, so a parser's tree would be all cost. */
function read(css: string, wanted: RegExp): CssAddresses {
  const found: CssAddresses = { declarations: [], imports: [] };
  const blocks = new OpenBlocks(css);
  for (let start = 0; start < css.length;) {
    wanted.lastIndex = start;
    const next = wanted.exec(css);
    if (!next) break;
    start = passTo(next.index, css, start, blocks);
    const { end, ...declaration } = readStatement(css, start, found.imports);
    if (css[end] !== '{' && declaration.uses.length + declaration.images.length > 0) {
      found.declarations.push({ ...blocks.innermost(), ...declaration });
    }
    blocks.endStatement(start, end);
    start = end + 1;
  }
  return found;
}

/** Goes from the start of a statement to that of the one which holds `place`, and minds only the blocks on the way. */
function passTo(place: number, css: string, from: number, blocks: OpenBlocks): number {
  let start = from;
  for (let at = from; at < place; at++) {
    const code = css.charCodeAt(at);
    if (code === 0x3b || code === 0x7b || code === 0x7d) {
      blocks.endStatement(start, at);
      start = at + 1;
    } else if (code === 0x22 || code === 0x27 || code === 0x2f || code === 0x5c) {
      OPAQUE.lastIndex = at;
      if (OPAQUE.test(css)) at = OPAQUE.lastIndex - 1;
    }
  }
  return start;
}

/** A block's selector is worked out only if a declaration in it asks. */
class OpenBlocks {
  readonly #css: string;
  /** Where each one's prelude starts and ends. */
  readonly #preludes: number[] = [];
  readonly #known: Block[] = [];

  constructor(css: string) {
    this.#css = css;
  }

  endStatement(start: number, end: number): void {
    const code = this.#css.charCodeAt(end);
    if (code === 0x7b) this.#preludes.push(start, end);
    if (code !== 0x7d) return;
    if (2 * this.#known.length === this.#preludes.length) this.#known.pop();
    this.#preludes.pop();
    this.#preludes.pop();
  }

  innermost(): Block | undefined {
    const [known, preludes] = [this.#known, this.#preludes];
    for (let at = 2 * known.length; at < preludes.length; at += 2) {
      known.push(blockOf(this.#css.slice(preludes[at], preludes[at + 1]), known.at(-1)));
    }
    return known.at(-1);
  }
}

/** Reads up to the next semicolon or brace, whose place is `end`. */
function readStatement(
  css: string,
  start: number,
  imports: string[],
): Omit<CssDeclaration, 'selector'> & { end: number } {
  let property: string | undefined;
  let defines: string | undefined;
  const uses: string[] = [];
  const images: Candidate[][] = [];
  let depth = 0;
  let set: { candidates: Candidate[]; depth: number } | undefined;
  let end = css.length;

  TOKEN.lastIndex = start;
  for (let match; (match = TOKEN.exec(css));) {
    const { 0: token, 1: urlOpening, 2: double, 3: single, 4: bare } = match;
    const text = double ?? single ?? bare;
    if (text !== undefined) {
      const isUrl = urlOpening !== undefined || bare !== undefined;
      const candidate = { address: unescaped(text.trim()), width: USUAL_WIDTH };
      if (property === '@import') imports.push(candidate.address);
      else if (set?.depth === depth) set.candidates.push(candidate);
      else if (isUrl && !NO_IMAGE.test(property ?? '') && !FONT.test(text)) images.push([candidate]);
      if (isUrl) depth++;
    } else if (token === ';' || token === '{' || token === '}') {
      end = match.index;
      break;
    } else if (token === ')') {
      if (set?.depth === depth--) set = undefined;
    } else if (!token.startsWith('/*')) {
      if (property === undefined) defines = token.startsWith('--') ? token : undefined;
      else if (isName(token, property)) uses.push(token);
      property ??= token.toLowerCase();
      if (token.endsWith('(')) depth++;
      if (/image-set\($/i.test(token)) images.push((set = { candidates: [], depth }).candidates);
      const last = set?.candidates.at(-1);
      if (last && /^[\d.]+(x|dppx)$/i.test(token)) last.width = USUAL_WIDTH * Number.parseFloat(token);
    }
  }
  return { end, ...(defines && { defines }), uses, images };
}

/** Whether a token in this property's value may stand for an image. */
function isName(token: string, property: string): boolean {
  return token.startsWith('--')
    ? TAKES_IMAGE.test(property)
    : ANIMATION.test(property) && /^[a-z_][\w-]*$/i.test(token);
}

/** Conditions such as `@media` hold for some visitor, and so change nothing. */
function blockOf(written: string, outer: Block = {}): Block {
  const prelude = written.replaceAll(/\/\*[^]*?(?:\*\/|$)|<!--|-->/g, '').trim();
  if (prelude.startsWith('@')) {
    const animation = /^@(?:-\w+-)?keyframes\s+["']?([\w-]+)/i.exec(prelude)?.[1];
    return animation ? { defines: animation } : outer;
  }
  if (outer.defines) return outer;
  const pieces = prelude.split(/(?<!\\)&/);
  const parent = outer.selector === undefined ? ':root' : `:is(${outer.selector})`;
  if (prelude.length + parent.length * prelude.split(/[&,]/).length > MAX_SELECTOR_LENGTH) return {};
  if (outer.selector === undefined || pieces.length > 1) return { selector: pieces.join(parent) };
  return { selector: `${parent} ${prelude.replaceAll(/,(?![^()[\]]{0,200}[)\]])/g, () => `,${parent} `)}` };
}

function unescaped(text: string): string {
  if (!text.includes('\\')) return text;
  return text.replaceAll(/\\(?:([\da-f]{1,6})\s?|([^]))/gi, (_, hex?: string, plain?: string) =>
    hex ? String.fromCodePoint(Math.min(Number.parseInt(hex, 16), 0x10ffff)) : plain!,
  );
}
