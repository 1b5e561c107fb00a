import { selectCss } from '../select/css.ts';
import { attributeOf, contains, walk, type Node } from '../tree/node.ts';
import { UNSEEN } from '../tree/tags.ts';

const BOILERPLATE_ROLES = new Set(['navigation', 'banner', 'contentinfo', 'complementary', 'search', 'dialog']);
const BOILERPLATE_NAME =
  /(^|\s)((site|page|main|top)[-_]?)?(nav(igation|bar|header|footer)?|menu|sidebar|breadcrumbs?|footer|ads?|share|cookie[\w-]*)(\s|$)/i;

function looksLikeBoilerplate(node: Node, inContent: boolean): boolean {
  if (node.name === 'header' || node.name === 'footer') return !inContent;
  return (
    ['nav', 'aside', 'dialog'].includes(node.name) ||
    BOILERPLATE_ROLES.has(attributeOf(node, 'role') ?? '') ||
    BOILERPLATE_NAME.test(`${attributeOf(node, 'class') ?? ''} ${attributeOf(node, 'id') ?? ''}`)
  );
}

/** Gives the amount of text in any node at once, from running totals. Links are left out, since menus are all links. */
function proseMeasure(root: Node): (node: Node) => number {
  const totals = new Float64Array(root.tree.size + 1);
  walk(root, {
    enter(node) {
      if (node.kind === 'text') totals[node.index + 1] = node.value.trim().length;
      return node.name !== 'a' && !UNSEEN.has(node.name);
    },
  });
  for (let at = 1; at < totals.length; at++) totals[at]! += totals[at - 1]!;
  return (node) => totals[node.end]! - totals[node.index]!;
}

/** The element that holds what the page is about, and a test for the menus and the like that are inside it. */
export function mainContentOf(root: Node): { main: Node; isBoilerplate: (node: Node) => boolean } {
  const prose = proseMeasure(root);
  const largest = (selector: string, scope: Node): Node | undefined =>
    selectCss(scope, selector).sort((a, b) => prose(b) - prose(a))[0];
  const body = largest('body', root) ?? root;
  const marked = largest('main, [role=main]', body);
  const outer = marked && prose(marked) > 0 ? marked : body;
  const article = largest('article', outer);
  const heading = largest('h1', outer);
  const isWholeStory = article && prose(article) > prose(outer) * 0.6 && (!heading || contains(article, heading));
  const main = isWholeStory ? article : outer;
  // Wrappers carry names such as "sidebar" too, so nothing that holds most of the text is dropped.
  return { main, isBoilerplate: (node) => looksLikeBoilerplate(node, main !== body) && prose(node) <= prose(main) / 2 };
}
