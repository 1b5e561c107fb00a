import type { Document } from '../../../spider/html/document.ts';
import { attributeEntries, walk, type Tree } from '../../../spider/html/tree/node.ts';
import { TreeWriter, type TreeLimits } from '../../../spider/html/tree/writer.ts';

/** All of a page that a stylesheet's rules depend on. It is small enough to travel in a request. */
export interface Outline {
  /** In document order, an element's name and attributes, or 0 where one ends. */
  elements: (string[] | 0)[];
  /** The custom properties that its own CSS uses. */
  uses: string[];
}

const MAX_VALUE_LENGTH = 200;
/** Selectors hardly ever test these, and they may be private. */
const CONTENT = /^(value|content|alt|title|srcset|sizes|d|nonce|on\w+)$/;

const isTested = ([name, value]: [string, string]): boolean =>
  name === 'class' || (value.length <= MAX_VALUE_LENGTH && !CONTENT.test(name));

export function outlineOf({ tree, text }: Document): Outline {
  const elements: Outline['elements'] = [];
  walk(tree.document, {
    enter(node) {
      if (node.kind === 'element') elements.push([node.name, ...attributeEntries(node).filter(isTested).flat()]);
    },
    leave(node) {
      if (node.kind === 'element') elements.push(0);
    },
  });
  const uses = Array.from(text.matchAll(/var\(\s*(--[\w-]+)/g), ([, name]) => name!);
  return { elements, uses: [...new Set(uses)] };
}

export function treeOf({ elements }: Outline, limits: TreeLimits): Tree {
  const writer = new TreeWriter(false, limits);
  for (const element of elements) {
    if (element) writer.open(writer.vocabulary.element(element[0]!), writer.attributesFrom(element.slice(1)));
    else writer.close();
  }
  return writer.finish();
}
