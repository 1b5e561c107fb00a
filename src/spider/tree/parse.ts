import type { Settings } from '../settings/index.ts';
import type { Syntax } from './builder.ts';
import { parseExactly } from './exact.ts';
import { HtmlBuilder } from './html-builder.ts';
import type { Tree } from './node.ts';
import { scanHtml } from './scan-html.ts';
import { scanXml } from './scan-xml.ts';
import { replaceEvery } from './strings.ts';
import { type TreeLimits, TreeWriter } from './writer.ts';

export type ParseSettings = TreeLimits & Pick<Settings, 'exactHtml'>;

export function parseTree(source: string, syntax: Syntax, settings: ParseSettings): Tree {
  const writer = new TreeWriter(syntax === 'xml', settings);
  const withLineFeeds = source.includes('\r') ? replaceEvery(replaceEvery(source, '\r\n', '\n'), '\r', '\n') : source;
  if (syntax === 'xml') {
    scanXml(withLineFeeds, writer);
  } else {
    const builder = new HtmlBuilder(writer, syntax === 'xhtml');
    scanHtml(withLineFeeds, syntax === 'xhtml', builder, writer);
    builder.finish();
  }
  // The quick pass comes first even so: it refuses a page that is past a limit far sooner than parse5 can.
  return settings.exactHtml && syntax === 'html' ? parseExactly(source, settings) : writer.finish();
}
