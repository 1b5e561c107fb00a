import { decodeXML } from 'entities/decode';
import { Tokenizer, type TokenizerCallbacks } from 'htmlparser2';
import { OpenElements } from './open-elements.ts';
import { replaceEvery } from './strings.ts';
import { COMMENT, type Tag } from './vocabulary.ts';
import { FREE_ATTRIBUTES, type TreeWriter } from './writer.ts';

const decoded = (text: string): string => (text.includes('&') ? decodeXML(text) : text);
const ignore = (): void => {};

/** Feeds are often ill-formed, so a stray end tag is passed over and a missing one is supplied. */
export function scanXml(source: string, writer: TreeWriter): void {
  const open = new OpenElements(writer);
  const slice = (start: number, end: number): string => replaceEvery(source.slice(start, end), '\0', '\uFFFD');
  const { vocabulary } = writer;
  let tag: Tag;
  let value = '';
  let attributes: string[] = [];

  function addText(text: string): void {
    if (open.depth > 0) writer.text(text);
  }

  const callbacks: TokenizerCallbacks = {
    onopentagname(start, end) {
      tag = vocabulary.element(slice(start, end));
      attributes = [];
    },
    onattribname(start, end) {
      if (attributes.push(slice(start, end)) > 2 * FREE_ATTRIBUTES) writer.count();
      value = '';
    },
    onattribdata: (start, end) => void (value += slice(start, end)),
    onattribend: () => void attributes.push(decoded(value)),
    onopentagend: () => void open.push(tag, writer.attributesFrom(attributes)),
    onselfclosingtag() {
      open.push(tag, writer.attributesFrom(attributes));
      open.pop();
    },
    onclosetag(start, end) {
      const closed = vocabulary.find(slice(start, end));
      if (closed) open.closeFrom(open.depthOf(closed));
    },
    ontext(start, end) {
      // A page that stops in the middle of a tag is reported as text with no start.
      if (start >= 0) addText(replaceEvery(decoded(source.slice(start, end)), '\0', ''));
    },
    oncdata: (start, end, endOffset) => addText(slice(start, end - endOffset)),
    oncomment: (start, end, endOffset) => writer.leaf(COMMENT, slice(start, end - endOffset)),
    onprocessinginstruction(start, end) {
      const [, target = '', content = ''] = /^(\S*)\s*(.*)$/s.exec(slice(start, end)) ?? [];
      if (target !== 'xml') writer.leaf(vocabulary.add('instruction', target), content);
    },
    ondeclaration: ignore,
    onend: ignore,
    // Character references are decoded a whole text at a time, which is faster.
    onattribentity: ignore,
    ontextentity: ignore,
  };
  const tokenizer = new Tokenizer({ xmlMode: true, recognizeSelfClosing: true, decodeEntities: false }, callbacks);
  tokenizer.write(source);
  tokenizer.end();
}
