// Fingerprints what a page shows, and says whether any of it is new to its host.
import { hash } from 'node:crypto';
import type { Page } from '../../spider/context.ts';
import { findImageUrls, findInlineImages } from '../../spider/html/images/index.ts';
import { attributeOf, elementsWith, hasAttribute } from '../../spider/html/tree/node.ts';
import { UNSEEN } from '../../spider/html/tree/tags.ts';
import { insideOf } from '../../spider/page.ts';
import type { Request } from '../../spider/request/request.ts';
import { framesElsewhere } from '../images/index.ts';
import { isName, isToken, type Address } from './address.ts';
import { withoutCacheBusters } from './cache-busters.ts';
import { hasSameAt, outlineOf } from './duplicates.ts';
import { printOf, type HostMemory } from './memory.ts';
import { varyingIn } from './shapes.ts';
import { TellingWords, wordsIn } from './words.ts';

export interface PageContent {
  title: string;
  /** Each run of text that is no link's. */
  texts: string[];
  pictures: string[];
  /** Of its elements, if pictures are wanted, since a stylesheet may show one by a class. */
  classes: string[];
  /** The address that the page names as its own. */
  canonical: string | undefined;
}

/** With this many new runs of text a page is plainly new, and to keep the rest would only fill the memory. */
const MOST_TEXTS_KEPT = 32;
/** A list with other filters says as much as this of them, and that is no news. */
const FEW_WORDS = 8;
/** A price or a measurement that stands alone, as in a table of them. */
const FIGURE = /^\W*\d+[.,]\d+\W*$/;
const PAGE_NUMBER = /\b(?:page|seite|p[aá]gina)\W{0,3}\d+/gi;
const [TEXT, WHOLE, TITLE, PICTURE, CLASS] = ['text', 'whole', 'title', 'picture', 'class'].map((kind) =>
  printOf(kind),
);

export function contentOf(page: Page, requests: readonly Request[]): PageContent {
  const { document } = insideOf(page);
  const { tree } = document;
  const texts: string[] = [];
  let canonical: string | undefined;
  for (let at = 0; at < tree.size; at++) {
    const { kind, name } = tree.tagAt(at);
    if (kind === 'text') {
      const text = tree.textAt(at);
      if (/\S/.test(text)) texts.push(text);
    } else if (name === 'link') {
      const link = tree.nodeAt(at);
      if (attributeOf(link, 'rel')?.toLowerCase() === 'canonical') canonical ??= attributeOf(link, 'href');
    } else if (name === 'a' ? hasAttribute(tree.nodeAt(at), 'href') : name === 'title' || UNSEEN.has(name)) {
      at = tree.endAt(at) - 1;
    }
  }
  const linkedFiles = requests.filter(({ download }) => download?.linked);
  const classes = page.settings.downloadImages
    ? elementsWith(tree.document, 'class').map((element) => attributeOf(element, 'class')!)
    : [];
  const addresses = [...findImageUrls(document), ...linkedFiles.map(({ url }) => url)];
  const frames = page.settings.downloadImages ? framesElsewhere(page) : [];
  const inline = findInlineImages(document).map(({ url }) => hash('sha256', url, 'base64'));
  const pictures = [...addresses, ...frames].map((url) => withoutCacheBusters(url, page)).concat(inline);
  return { title: page.title, texts, pictures, classes, canonical: canonical && document.resolve(canonical) };
}

/** Remembers the page's text and pictures, and says whether it had any that are new. */
export function learnContent(memory: HostMemory, address: Address, content: PageContent): boolean {
  const { path, parameters } = address;
  const learn = (texts: string[], seed?: number): boolean =>
    texts.filter((one) => memory.add(printOf(one, seed))).length > 0;
  const [only] = parameters;
  const isNamed = isName(address) && parameters.length <= 1;
  // An index may have shown the pictures of the pages that it lists, which are no less new for that.
  const hasId = isNamed && only?.kind === 'choice' && /=.*\d/.test(only.pair);
  const isOneOfASet = hasId && !hasSameAt(memory, only.rest, outlineOf(content));
  // An old revision's words are its page's, but for some. Only a new title shows that `?rev=7` is another page.
  const isRevision = varyingIn(memory, address).some(({ kind }) => kind === 'revision');
  return [
    learn(content.pictures, PICTURE),
    isOneOfASet && learn(content.pictures, printOf(path + only.name, PICTURE)),
    isNamed && only?.kind !== 'token' && learn(content.classes, CLASS),
    learnText(memory, address, isRevision ? { ...content, texts: [] } : content),
  ].includes(true);
}

function learnText(memory: HostMemory, address: Address, { title, texts }: PageContent): boolean {
  const isNamed = isName(address);
  const words = new TellingWords(address.target, isNamed);
  const withoutPageNumber = (text: string): string =>
    address.parameters.length > 0 ? text.replace(PAGE_NUMBER, '') : text;

  let isNew = false;
  for (const word of wordsIn(withoutPageNumber(title))) {
    if (isNamed ? !isToken(word) : words.tells(word)) isNew = memory.add(printOf(word, TITLE)) || isNew;
  }
  const isPlainPath = isNamed && address.parameters.length === 0;
  if (isPlainPath) isNew = memory.add(printOf(title, WHOLE)) || isNew;

  let [whole, newWords, newFigures] = [WHOLE, 0, 0];
  const unseen = new Set<number>();
  for (const text of texts) {
    const own = address.path.length > 1 ? text.replace(address.path, '') : text;
    const { print, count } = words.printOf(withoutPageNumber(own), TEXT!);
    whole = Math.imul(whole! ^ print, 0x01000193);
    if (count === 0 && newFigures <= FEW_WORDS && FIGURE.test(text) && memory.add(printOf(text, TEXT))) newFigures++;
    if (count > 0 && !memory.has(print) && !unseen.has(print)) {
      unseen.add(print);
      newWords += count;
    }
  }
  isNew ||= newFigures > FEW_WORDS;
  if (unseen.size > MOST_TEXTS_KEPT && !memory.add(whole!)) return isNew;
  for (const print of [...unseen].slice(0, MOST_TEXTS_KEPT)) memory.add(print);
  return isNew || newWords > (isNamed && address.parameters.length <= 1 ? 0 : FEW_WORDS);
}

/** For a spider's own links, whose items may come from anywhere in the page. */
export function learnItems(memory: HostMemory, { target }: Address, items: readonly string[]): boolean {
  const inAddress = new Set(target.match(/\d+/g)?.map(Number));
  const printOfItem = (item: string): number =>
    printOf(
      item.replace(/https?:[^"]*|\d+/g, (found) => (/^h/.test(found) || inAddress.has(Number(found)) ? '' : found)),
    );
  return items.filter((item) => memory.add(printOfItem(item))).length > 0;
}
