import { attributeEntries, type Node, walk } from './node.ts';
import { detached } from './strings.ts';
import { RAW_TEXT, SEPARATING, UNSEEN, VOID } from './tags.ts';

const ESCAPES: Record<string, string> = { '&': '&amp;', '<': '&lt;', '>': '&gt;', '"': '&quot;' };
const escape = (text: string, characters: RegExp): string => text.replace(characters, (found) => ESCAPES[found]!);

/** A node as HTML or XML, with its own tags. */
export function markupOf(root: Node): string {
  const { xml } = root.tree;
  const isEmpty = (node: Node): boolean => node.end === node.index + 1 && (xml || VOID.has(node.name));
  let markup = '';
  walk(root, {
    enter(node) {
      if (node.kind === 'text') {
        markup += !xml && RAW_TEXT.has(node.parent!.name) ? node.value : escape(node.value, /[&<>]/g);
      } else if (node.kind === 'comment') {
        markup += `<!--${node.value}-->`;
      } else if (node.kind === 'instruction') {
        markup += `<?${node.name} ${node.value}?>`;
      } else if (node.kind === 'element') {
        const attributes = attributeEntries(node).map(([name, value]) => ` ${name}="${escape(value, /[&<>"]/g)}"`);
        markup += `<${node.name}${attributes.join('')}${xml && isEmpty(node) ? '/' : ''}>`;
      }
    },
    leave(node) {
      if (node.kind === 'element' && !isEmpty(node)) markup += `</${node.name}>`;
    },
  });
  return markup;
}

export function collapseSpace(text: string): string {
  const trimmed = text.trim();
  return detached(/[^\S ]| {2}/.test(trimmed) ? trimmed.replaceAll(/\s+/g, ' ') : trimmed);
}

/** The text that a reader would see, on one line. */
export function readableTextOf(root: Node): string {
  if (root.kind !== 'element' && root.kind !== 'document') return collapseSpace(root.value);
  const { tree } = root;
  let text = '';
  /** Where the open elements end that set their words apart. */
  const gaps: number[] = [];
  for (let at = root.index + 1; at < root.end; at++) {
    const { kind, name } = tree.tagAt(at);
    for (; gaps.length > 0 && gaps[gaps.length - 1]! <= at; gaps.pop()) text += ' ';
    if (kind === 'text') text += tree.textAt(at);
    if (kind !== 'element' || tree.xml) continue;
    if (UNSEEN.has(name)) {
      at = tree.endAt(at) - 1;
    } else if (SEPARATING.has(name)) {
      text += ' ';
      gaps.push(tree.endAt(at));
    }
  }
  return collapseSpace(text);
}
