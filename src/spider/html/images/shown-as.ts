// Tells a page's own pictures from those that stand for another page, as a listing's do.
import type { ShownAs } from '../../request/request.ts';
import { isPlainlyAFile } from '../../url/file-links.ts';
import { sameOwner } from '../../url/scope.ts';
import type { Document } from '../document.ts';
import { attributeOf, type Node } from '../tree/node.ts';
import { firstIn } from './nearby.ts';

/** An entry of a listing is a small block, so its heading and its link are near. */
const MOST_ANCESTORS = 10;
const MOST_NODES = 300;
const HEADING = /^h[1-6]$/;

export function shownAs(document: Document, picture: Node): ShownAs | undefined {
  let found: ShownAs | undefined;
  let block: Node | undefined = picture;
  for (let level = 0; block && level < MOST_ANCESTORS && !/^(main|body)$/.test(block.name); level++) {
    if (leadsElsewhere(document, block)) found = 'link';
    const heading = firstIn(block, MOST_NODES, ({ name }) => HEADING.test(name));
    if (heading) {
      const link = firstIn(heading, MOST_NODES, isLink) ?? [heading.parent!, block].find(isLink);
      if (link && leadsElsewhere(document, link)) return 'entry';
      if (heading.name === 'h1') break;
    }
    block = block.parent;
  }
  return found;
}

function isLink({ name }: Node): boolean {
  return name === 'a';
}

/** A link to the page itself, or up to its section or its home page, says nothing about the picture. */
function leadsElsewhere(document: Document, node: Node): boolean {
  const href = isLink(node) ? attributeOf(node, 'href') : undefined;
  const target = href && document.resolve(href);
  const { url } = document.response;
  if (!target || isPlainlyAFile(target) || !sameOwner(target, url)) return false;
  const isAtOrAbove = url.startsWith(target) && /^$|^[/?&#]/.test(url.slice(target.replace(/\/$/, '').length));
  return !isAtOrAbove;
}
