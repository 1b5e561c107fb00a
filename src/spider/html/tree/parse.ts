// Parses HTML and XML into a compact tree. docs/internals/parsers.md says why no library does this.
import type { Settings } from '../../settings/index.ts';
import { parseExactly } from './exact.ts';
import { HtmlBuilder } from './html-builder.ts';
import type { Tree } from './node.ts';
import { scanHtml } from './scan-html.ts';
import { scanXml } from './scan-xml.ts';
import { withLineFeeds } from './strings.ts';
import { Utf8Source } from './utf8-source.ts';
import { TreeWriter, type Syntax, type TreeLimits } from './writer.ts';

export type ParseSettings = TreeLimits & Pick<Settings, 'exactHtml'>;

/** Bytes must be UTF-8, with no byte-order mark. */
export function parseTree(source: string | Buffer, syntax: Syntax, settings: ParseSettings): Tree {
  if (syntax === 'xml') {
    const writer = new TreeWriter(true, settings);
    scanXml(withLineFeeds(source.toString()), writer);
    return writer.finish();
  }
  const utf8 = new Utf8Source(typeof source === 'string' ? Buffer.from(source) : source);
  const writer = new TreeWriter(false, settings, utf8);
  const builder = new HtmlBuilder(writer, syntax === 'xhtml');
  scanHtml(utf8, syntax === 'xhtml', builder, writer);
  builder.finish();
  // The quick pass comes first even so: it refuses a page that is past a limit far sooner than parse5 can.
  return settings.exactHtml && syntax === 'html' ? parseExactly(source.toString(), settings) : writer.finish();
}
