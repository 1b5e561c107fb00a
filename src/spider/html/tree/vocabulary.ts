import type { NodeKind } from './node.ts';
import { interned } from './strings.ts';
import * as tags from './tags.ts';

function tagOf(id: number, kind: NodeKind, name: string) {
  const isIn = (names: ReadonlySet<string>): boolean => kind === 'element' && names.has(name);
  return {
    id,
    kind,
    name,
    isBlock: isIn(tags.BLOCKS),
    isControl: isIn(tags.CONTROLS),
    isHeading: isIn(tags.HEADINGS),
    isOrdinary: kind === 'element' && !tags.WITH_OWN_RULES.has(name),
    isRawText: isIn(tags.RAW_TEXT),
    isEscapableText: isIn(tags.ESCAPABLE_TEXT),
    isScope: isIn(tags.SCOPES),
    isSpecial: isIn(tags.SPECIAL),
    isListBarrier: isIn(tags.SPECIAL) && name !== 'address' && name !== 'div' && name !== 'p',
    isTablePart: isIn(tags.TABLE_PARTS),
    isVoid: isIn(tags.VOID),
    isIntegrationPoint: isIn(tags.INTEGRATION_POINTS),
    leavesForeign: isIn(tags.LEAVES_FOREIGN),
  };
}

/** What all nodes of one kind and name have in common, looked up once. A tree holds only the `id`. */
export type Tag = Readonly<ReturnType<typeof tagOf>>;

const STANDARD: Tag[] = [];
const standard = (kind: NodeKind, name = ''): Tag => STANDARD[STANDARD.push(tagOf(STANDARD.length, kind, name)) - 1]!;

export const DOCUMENT = standard('document');
export const COMMENT = standard('comment');
export const TEXT = standard('text');
/** Text in which `&` begins no character reference. */
export const VERBATIM_TEXT = standard('text');

const HTML_TAGS = new Map([...tags.HTML_ELEMENTS].map((name) => [name, standard('element', interned(name))]));

/** For an element of the HTML standard, whose tag is the same in every vocabulary. */
export const htmlTag = (name: string): Tag => HTML_TAGS.get(name)!;

const MOST_CHARACTERS = 20_000;

/** Numbers the names of elements. Pages repeat a few dozen, so trees share a vocabulary until it has grown large. */
export class Vocabulary {
  static #shared = new Vocabulary();

  readonly tags = [...STANDARD];
  readonly #elements = new Map(HTML_TAGS);
  #characters = 0;

  static forNewTree(): Vocabulary {
    if (Vocabulary.#shared.#characters > MOST_CHARACTERS) Vocabulary.#shared = new Vocabulary();
    return Vocabulary.#shared;
  }

  find(name: string): Tag | undefined {
    return this.#elements.get(name);
  }

  element(name: string): Tag {
    let tag = this.#elements.get(name);
    if (!tag) this.#elements.set((tag = this.add('element', name)).name, tag);
    return tag;
  }

  add(kind: NodeKind, name: string): Tag {
    const tag = tagOf(this.tags.length, kind, interned(name));
    this.tags.push(tag);
    this.#characters += name.length + 1;
    return tag;
  }
}
