import type { Document } from '../document.ts';
import { mainContentOf as findMain } from '../extract/main-content.ts';
import { markdownOf } from '../extract/markdown.ts';
import { walk, type Node } from '../tree/node.ts';

/** What a page is about, without the menus, sidebars and the like around it. */
export interface MainContent {
  has(node: Node): boolean;
  markdown(): string;
}

const known = new WeakMap<Document, MainContent>();

export function mainContentOf(document: Document): MainContent {
  if (!known.has(document)) known.set(document, choose(document));
  return known.get(document)!;
}

function choose(document: Document): MainContent {
  const { main, isBoilerplate } = findMain(document.root);
  const kept = new Uint8Array(document.root.end);
  walk(main, {
    enter(node) {
      if (node !== main && node.kind === 'element' && isBoilerplate(node)) return false;
      kept[node.index] = 1;
      return true;
    },
  });
  return {
    has: (node) => kept[node.index] === 1,
    markdown: () => markdownOf(main, (address) => document.resolve(address), isBoilerplate),
  };
}
