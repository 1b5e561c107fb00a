import type * as Cheerio from 'cheerio/slim';
import { DomHandler } from 'htmlparser2';
import { matchTablesBothWays, ROW_PSEUDOS } from './cheerio-tables.ts';
import { attributeEntries, type Tree, walk } from './node.ts';
import { loadCheerio } from './on-demand.cjs';
import { detached } from './strings.ts';

/** Cheerio recurses, so deeper elements become siblings, as they do in Chrome. */
const MAX_DEPTH = 512;

/** Cheerio on a copy of the tree. */
export function toCheerio(tree: Tree): Cheerio.CheerioAPI {
  const handler = new DomHandler(undefined, { xmlMode: tree.xml });
  let depth = 0;
  let flattenedIsOpen = false;
  const closeFlattened = (): void => {
    if (flattenedIsOpen) handler.onclosetag();
    flattenedIsOpen = false;
  };
  walk(tree.document, {
    enter(node) {
      if (node.kind === 'text') {
        handler.ontext(detached(node.value));
      } else if (node.kind === 'comment') {
        handler.oncomment(detached(node.value));
        handler.oncommentend();
      } else if (node.kind === 'element') {
        closeFlattened();
        const attributes = attributeEntries(node).map(([name, value]) => [name, detached(value)] as const);
        handler.onopentag(node.name, Object.fromEntries(attributes));
        flattenedIsOpen = ++depth > MAX_DEPTH;
      }
    },
    leave(node) {
      if (node.kind !== 'element') return;
      if (depth-- > MAX_DEPTH) closeFlattened();
      else handler.onclosetag();
    },
  });
  const { load } = loadCheerio() as typeof Cheerio;
  const options = { xml: { xmlMode: tree.xml, encodeEntities: 'utf8' }, pseudos: ROW_PSEUDOS } as const;
  const $ = load(handler.root as unknown as Parameters<typeof load>[0], options);
  if (!tree.xml) matchTablesBothWays($);
  return $;
}
