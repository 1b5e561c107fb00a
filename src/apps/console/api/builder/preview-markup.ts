import { escapeUTF8 } from 'entities';
import type { Document } from '../../../../spider/html/document.ts';
import { shownWidthOf } from '../../../../spider/html/images/candidates.ts';
import { referencesIn, type ImageReference } from '../../../../spider/html/images/references.ts';
import {
  attributeEntries,
  attributeOf,
  descendantsOf,
  stringValue,
  walk,
  type Node,
} from '../../../../spider/html/tree/node.ts';
import { VOID } from '../../../../spider/html/tree/tags.ts';
import { hasRel } from '../../../../spider/links/referrer-policy.ts';
import { clipped } from '../../../../util/text/display.ts';
import { fitForStyleElement, relayedCss, type Relay } from './preview-css.ts';

const words = (list: string): Set<string> => new Set(list.split(' '));
const LEFT_OUT = words(
  'script meta base title template frame frameset embed applet portal fencedframe source track param area ' +
    'noembed noframes animate set animatemotion animatetransform',
);
/** A browser would read their content as text, or load something into them. */
const RENAMED: Record<string, string> = { xmp: 'pre', plaintext: 'pre', object: 'span', noscript: 'span' };
const ACTIVE_ATTRIBUTES = words(
  'href xlink:href src srcset srcdoc imagesrcset action formaction ping poster background data target download ' +
    'autofocus autoplay contenteditable tabindex accesskey integrity crossorigin loading attributionsrc rel inert',
);
const NAME = /^[a-z][\w:.-]*$/i;
const MAX_TEXT = 500_000;
/** Undoes what pages hide until their scripts have run. */
const REVEALING = '<style>html,body,img{opacity:1!important;visibility:visible!important}</style>';

/**
 * A response written out anew from the tree that a crawl sees, with nothing in it that acts. Each element carries its
 * place in that tree, since a browser builds another.
 */
export function previewMarkup(document: Document, relay: Relay): string {
  if (!document.isHtml) return `<!doctype html>${otherThanPage(document)}`;
  const relayOwn: Relay = (address, kind) => {
    const url = address.trim() && document.resolve(address);
    return url ? relay(url, kind) : undefined;
  };
  let markup = /<!doctype\s+html[^<>]*>/i.exec(document.text.slice(0, 2048))?.[0] ?? '';
  walk(document.tree.document, {
    enter(node) {
      if (node.kind === 'text') markup += escapeUTF8(node.value);
      if (node.kind !== 'element') return true;
      if (isLeftOut(node)) return false;
      const attributes = [...attributesFor(node, relayOwn)].map(([name, value]) => ` ${name}="${escapeUTF8(value)}"`);
      markup += `<${nameFor(node)}${attributes.join('')}>`;
      if (node.name === 'style') markup += `${fitForStyleElement(relayedCss(stringValue(node), relayOwn))}</style>`;
      return node.name !== 'style';
    },
    leave(node) {
      if (node.kind === 'element' && !VOID.has(node.name)) markup += `</${nameFor(node)}>`;
    },
  });
  return markup + REVEALING;
}

function otherThanPage(document: Document): string {
  const { headers, body } = document.response;
  const type = /^image\/[\w.+-]+/.exec(headers['content-type'] ?? '')?.[0];
  if (type) return `<img alt="" style="max-width:100%" src="data:${type};base64,${body.toString('base64')}">`;
  const { text } = document;
  const shown = clipped(text, MAX_TEXT);
  return `<pre style="white-space:pre-wrap;overflow-wrap:anywhere">${escapeUTF8(shown)}</pre>`;
}

function nameFor({ name }: Node): string {
  if (name === 'iframe') return 'div';
  return Object.hasOwn(RENAMED, name) ? RENAMED[name]! : NAME.test(name) ? name : 'span';
}

function isLeftOut(node: Node): boolean {
  if (node.name === 'link') return !isStylesheet(node);
  if (node.name !== 'noscript') return LEFT_OUT.has(node.name.toLowerCase());
  // It is of use only where it holds the one copy of an image.
  const before = node.previous?.kind === 'text' ? node.previous.previous : node.previous;
  const isInBody = node.parent?.name !== 'head';
  return !isInBody || before?.name === 'img' || !descendantsOf(node).some(({ name }) => name === 'img');
}

function isStylesheet(link: Node): boolean {
  return (hasRel(link, 'stylesheet') && !hasRel(link, 'alternate')) || attributeOf(link, 'as') === 'style';
}

function attributesFor(node: Node, relay: Relay): Map<string, string> {
  const attributes = new Map(
    attributeEntries(node).filter(
      ([name]) => NAME.test(name) && !/^(on|data-dragline)/i.test(name) && !ACTIVE_ATTRIBUTES.has(name.toLowerCase()),
    ),
  );
  const set = (name: string, value: string | undefined): unknown => value && attributes.set(name, value);
  const href = attributeOf(node, 'href') ?? attributeOf(node, 'xlink:href');
  set('data-dragline-node', String(node.index));
  set('style', relayedCss(attributes.get('style') ?? '', relay));

  if (node.name === 'link') {
    set('rel', 'stylesheet');
    set('href', relay(href ?? '', 'style'));
    // A common way to load styles late.
    if (attributeOf(node, 'onload')) attributes.delete('media');
  } else if (href !== undefined) set('href', node.name === 'a' ? '#' : /^#[\w.:-]+$/.exec(href)?.[0]);

  if (node.name === 'style' || node.name === 'link' || node.name === 'a') return attributes;
  referencesIn(node, (reference) => {
    const address = shownAddress(node, reference);
    const url = address?.startsWith('data:') ? address : address && relay(address, 'other');
    const style = attributes.get('style') ?? '';
    if (reference.kind === 'img') set(node.name === 'image' ? 'href' : 'src', url);
    else if (reference.kind === 'poster') set('poster', url);
    else if (url?.startsWith('/') && !style.includes('url(')) set('style', `background-image:url("${url}");${style}`);
  });
  if (node.name === 'img') set('loading', 'lazy');
  return attributes;
}

/** What a lazy loader would have put in, at about the size at which it is shown. */
function shownAddress(node: Node, { candidates }: ImageReference): string | undefined {
  const isLazy = attributeEntries(node).some(([name]) => /^data-.*src(set)?$/.test(name));
  const placeholder = isLazy ? attributeOf(node, 'src') : undefined;
  const real = candidates.filter(({ address }) => address && address !== placeholder && !address.startsWith('data:'));
  const distance = (width: number): number => Math.abs(Math.min(width, 10_000) - shownWidthOf(node) - 0.5);
  return (real.sort((a, b) => distance(a.width) - distance(b.width))[0] ?? candidates[0])?.address;
}
