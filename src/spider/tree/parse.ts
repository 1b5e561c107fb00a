import type { Settings } from '../settings/index.ts';
import { parseExactly } from './exact.ts';
import { HtmlBuilder } from './html-builder.ts';
import type { Tree } from './node.ts';
import { OpenElements } from './open-elements.ts';
import { type Builder, type Syntax, tokenize } from './tokenize.ts';
import { type TreeLimits, TreeWriter } from './writer.ts';

export type ParseSettings = TreeLimits & Pick<Settings, 'exactHtml'>;

/** Feeds are often ill-formed, so a stray end tag is passed over and a missing one is supplied. */
function xmlBuilder(writer: TreeWriter): Builder {
  const open = new OpenElements(writer);
  return {
    textMode: 'normal',
    startTag(name, attributes, selfClosing) {
      open.push(name, attributes);
      if (selfClosing) open.pop();
    },
    endTag: (name) => open.closeFrom(open.depthOf(name)),
    text(text) {
      if (writer.depth > 0) writer.text(text);
    },
    finish() {},
  };
}

export function parseTree(source: string, syntax: Syntax, settings: ParseSettings): Tree {
  const writer = new TreeWriter(syntax === 'xml', settings);
  tokenize(source, syntax, syntax === 'xml' ? xmlBuilder(writer) : new HtmlBuilder(writer, syntax === 'xhtml'), writer);
  // The quick pass comes first even so: it refuses a page that is past a limit far sooner than parse5 can.
  return settings.exactHtml && syntax === 'html' ? parseExactly(source, settings) : writer.finish();
}
