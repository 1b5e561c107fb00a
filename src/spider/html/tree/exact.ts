import type * as Parse5 from 'parse5';
import type { Tree } from './node.ts';
import { loadParse5 } from './on-demand.cjs';
import { CONTROLS } from './tags.ts';
import { COMMENT } from './vocabulary.ts';
import { pastLimit, type TreeLimits, TreeWriter } from './writer.ts';

type Parsed = Parse5.DefaultTreeAdapterMap;

/** The tree of the HTML standard, built by parse5. */
export function parseExactly(source: string, limits: TreeLimits): Tree {
  const { Parser, parseFragment, defaultTreeAdapter } = loadParse5() as typeof Parse5;
  const formOwners = new Map<Parsed['element'], Parsed['element']>();
  let elements = 0;
  let depth = 0;
  const treeAdapter: typeof defaultTreeAdapter = {
    ...defaultTreeAdapter,
    createElement(name, namespace, attributes) {
      if (++elements > limits.maxElements) throw pastLimit('maxElements', limits);
      const element = defaultTreeAdapter.createElement(name, namespace, attributes);
      if (CONTROLS.has(name) && parser.formElement) formOwners.set(element, parser.formElement);
      return element;
    },
    onItemPush() {
      if (++depth > limits.maxNesting) throw pastLimit('maxNesting', limits);
    },
    onItemPop() {
      depth--;
    },
  };
  const parser: Parse5.Parser<Parsed> = new Parser({ treeAdapter });
  parser.tokenizer.write(source, true);

  /** A browser keeps `noscript` as text, which leaves the tree around it alone. Its markup is wanted all the same. */
  function contentOf(element: Parsed['element']): Parsed['childNode'][] {
    if ('content' in element) return (element as Parsed['template']).content.childNodes;
    const [first, second] = element.childNodes;
    if (element.tagName !== 'noscript' || !first || second || !('value' in first) || inNoscript.has(element)) {
      return element.childNodes;
    }
    depth = 0;
    return parseFragment(first.value, { treeAdapter, scriptingEnabled: false }).childNodes;
  }

  const writer = new TreeWriter(false, limits);
  const forms = new Map<Parsed['element'] | undefined, number>();
  const inNoscript = new Set<Parsed['node']>();
  const pending: (Parsed['childNode'] | 'close')[] = parser.document.childNodes.toReversed();
  for (let next; (next = pending.pop());) {
    if (next === 'close') writer.close();
    else if ('value' in next) writer.text(next.value);
    else if ('data' in next) writer.leaf(COMMENT, next.data);
    else if ('tagName' in next) {
      const tag = writer.vocabulary.element(next.tagName.toLowerCase());
      const index = writer.open(tag, writer.attributesFrom(attributesOf(next)));
      const owner = forms.get(formOwners.get(next));
      if (owner) writer.formOwners.set(index, owner);
      if (tag.name === 'form') forms.set(next, index);
      pending.push('close');
      for (const child of contentOf(next).toReversed()) {
        if (tag.name === 'noscript' || inNoscript.has(next)) inNoscript.add(child);
        pending.push(child);
      }
    }
  }
  return writer.finish();
}

function attributesOf({ attrs }: Parsed['element']): string[] {
  return attrs.flatMap(({ prefix, name, value }) => [(prefix ? `${prefix}:${name}` : name).toLowerCase(), value]);
}
