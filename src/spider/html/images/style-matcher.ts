import { isTraversal, parse, SelectorType, stringify, type Selector } from 'css-what';
import { LRUCache } from 'lru-cache';
import { groupBy } from '../../../util/collections.ts';
import { attempt } from '../../../util/errors.ts';
import { selectCss } from '../select/css.ts';
import { rootOf } from '../select/selection.ts';
import { type Node, type Tree } from '../tree/node.ts';
import type { CssDeclaration } from './css.ts';

type Conditional = Pick<CssDeclaration, 'selector' | 'defines' | 'uses'>;

/** One of the selectors in a list, with the classes and ids that a page must have for it to be worth trying. */
interface Alternative {
  selector: string;
  needs: string[];
}

/** The pseudo-classes that the markup alone decides. A visitor can bring any other about, as with `:hover`. */
const STRUCTURAL = /^(root|(nth|nth-last|first|last|only)-(child|of-type))$/;
const ANY_OF = /^(is|where|matches|has)$/;
/** Classes that scripts add, as lazy loaders and sliders do. */
const STATE = /^(js|(is-)?(active|open|visible|shown?)|[\w-]*loaded)$/;
const UNIVERSAL: Selector = { type: SelectorType.Universal, namespace: null };

/** Work grows with rules times elements. Past this many elements tried, the remaining rules count untried. */
const MAX_WORK = 20_000_000;
/** Parsing a selector's character, in those units. */
const WORK_OF_A_CHARACTER = 5;

const parsed = new LRUCache<string, Alternative[]>({
  maxSize: 1_000_000,
  sizeCalculation: (_, selector) => selector.length + 50,
  memoMethod: alternativesOf,
});

/** Tells which CSS rules a visitor may see at work in a page. In doubt a rule counts, so that no image is missed. */
export class StyleMatcher {
  readonly #root: Node;
  readonly #ids = new Set<string>();
  readonly #classes: Set<string>;
  readonly #known = new Map<string, boolean>();
  #work = 0;

  constructor(tree: Tree) {
    this.#root = rootOf(tree);
    const lists = new Set<string>();
    for (let at = 0; at < tree.size; at++) {
      const attributes = tree.attributesAt(at);
      const id = tree.attribute(attributes, 'id');
      if (id) this.#ids.add(id);
      const list = tree.attribute(attributes, 'class');
      if (list) lists.add(list);
    }
    this.#classes = new Set([...lists].join(' ').split(/\s+/));
  }

  matches(selector: string | undefined): boolean {
    if (selector === undefined || this.#work > MAX_WORK) return true;
    if (!this.#known.has(selector)) {
      this.#work += selector.length * WORK_OF_A_CHARACTER;
      const isMatch = parsed.memo(selector).some((one) => this.#selects(one));
      this.#known.set(selector, isMatch);
    }
    return this.#known.get(selector)!;
  }

  /** The declarations that show something here. `used` are the custom properties that the page's own CSS uses. */
  inForce<One extends Conditional>(declarations: readonly One[], used: readonly string[]): One[] {
    const matching = declarations.filter(({ selector }) => this.matches(selector));
    const byName = groupBy(matching, ({ defines }) => defines);
    // The set grows as it is read.
    const names = new Set([undefined, ...used]);
    for (const name of names) for (const { uses } of byName.get(name) ?? []) for (const next of uses) names.add(next);
    return matching.filter(({ defines }) => names.has(defines));
  }

  #selects({ selector, needs }: Alternative): boolean {
    if (!needs.every((name) => (name[0] === '#' ? this.#ids : this.#classes).has(name.slice(1)))) return false;
    if (selector === needs[0]) return true;
    if ((this.#work += this.#root.tree.size) > MAX_WORK) return true;
    return attempt(() => selectCss(this.#root, selector).length > 0) ?? true;
  }
}

function alternativesOf(list: string): Alternative[] {
  const alternatives = attempt(() =>
    parse(list)
      .map(relaxed)
      .map((tokens) => ({ selector: stringify([tokens]), needs: tokens.flatMap((token) => nameIn(token) ?? []) })),
  );
  return alternatives ?? [{ selector: '*', needs: [] }];
}

function nameIn(token: Selector): string | undefined {
  if (token.type !== SelectorType.Attribute || token.ignoreCase !== 'quirks') return undefined;
  return (token.name === 'id' ? '#' : '.') + token.value;
}

function isState(token: Selector): boolean {
  const name = nameIn(token);
  return name?.[0] === '.' && STATE.test(name.slice(1));
}

/** The selector without whatever depends on a visitor or a script. */
function relaxed(tokens: Selector[]): Selector[] {
  // With nothing else to go by, `.active` would match in every page.
  const dropsStates = tokens.some((token) => nameIn(token) && !isState(token));
  const kept: Selector[] = [];
  for (const [at, token] of tokens.entries()) {
    const lasting = dropsStates && isState(token) ? undefined : lastingPartOf(token);
    const [last, next] = [kept.at(-1), tokens[at + 1]];
    if (lasting) kept.push(lasting);
    else if ((!last || isTraversal(last)) && (!next || isTraversal(next))) kept.push(UNIVERSAL);
  }
  return kept;
}

function lastingPartOf(token: Selector): Selector | undefined {
  if (token.type === SelectorType.PseudoElement) return undefined;
  if (token.type !== SelectorType.Pseudo || STRUCTURAL.test(token.name)) return token;
  if (!Array.isArray(token.data)) return undefined;
  const data = token.data.map(relaxed);
  if (ANY_OF.test(token.name)) return { ...token, data };
  const isLasting = stringify(data) === stringify(token.data) && !data.flat().some(isState);
  return token.name === 'not' && isLasting ? token : undefined;
}
