import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { brotliDecompressSync } from 'node:zlib';
import fc from 'fast-check';
import { Tokenizer, TokenizerMode, type Token } from 'parse5';
import { expect, it } from 'vitest';
import { HtmlBuilder } from '../../../src/spider/html/tree/html-builder.ts';
import { attributeEntries, descendantsOf, type Tree } from '../../../src/spider/html/tree/node.ts';
import { parseTree } from '../../../src/spider/html/tree/parse.ts';
import { COMMENT } from '../../../src/spider/html/tree/vocabulary.ts';
import { TreeWriter } from '../../../src/spider/html/tree/writer.ts';
import { withDefaults } from '../../../src/spider/settings/index.ts';

const MANUAL = '/usr/share/doc/postgresql-doc-15/html';
const REAL_PAGES = '../shared/real-pages/pages.jsonl.br';
const settings = withDefaults();

/** The same builder, fed by a tokenizer that follows the standard state by state. */
function byParse5(source: string): Tree {
  const writer = new TreeWriter(false, settings);
  const builder = new HtmlBuilder(writer, false);
  let text = '';
  function afterText(step: () => void) {
    if (text) builder.text(text);
    text = '';
    step();
    tokenizer.inForeignNode = builder.textMode === 'foreign';
  }
  const add = ({ chars }: Token.CharacterToken) => void (text += chars);
  const tokenizer: Tokenizer = new Tokenizer(
    {},
    {
      onStartTag: ({ tagName, attrs, selfClosing }) =>
        afterText(() => {
          const wasForeign = builder.textMode === 'foreign';
          builder.startTag(
            writer.vocabulary.element(tagName),
            writer.attributesFrom(attrs.flatMap(({ name, value }) => [name, value])),
            selfClosing,
          );
          if (wasForeign || builder.current.name !== tagName) return;
          if (tagName === 'script') tokenizer.state = TokenizerMode.SCRIPT_DATA;
          else if (tagName === 'plaintext') tokenizer.state = TokenizerMode.PLAINTEXT;
          else if (builder.textMode === 'raw') tokenizer.state = TokenizerMode.RAWTEXT;
          else if (builder.textMode === 'escapable') tokenizer.state = TokenizerMode.RCDATA;
        }),
      onEndTag: ({ tagName }) => afterText(() => builder.endTag(writer.vocabulary.element(tagName))),
      onComment: ({ data }) => afterText(() => writer.leaf(COMMENT, data)),
      onDoctype: () => afterText(() => {}),
      onEof: () => afterText(() => builder.finish()),
      onCharacter: add,
      onWhitespaceCharacter: add,
      onNullCharacter: ({ chars }) => void (text += builder.textMode === 'normal' ? '' : '\uFFFD'.repeat(chars.length)),
    },
  );
  tokenizer.write(source, true);
  return writer.finish();
}

const outline = ({ document }: Tree) =>
  descendantsOf(document)
    .map((node) => JSON.stringify([node.kind, node.name, node.value, attributeEntries(node), node.end]))
    .join('\n');

function expectSameTree(source: string) {
  expect(outline(parseTree(source, 'html', settings))).toBe(outline(byParse5(source)));
}

it('reads any mix of fragments as the standard’s tokenizer does', () => {
  const names = 'a P div script SCRIPT style title textarea svg desc xmp br table td plaintext'.split(' ');
  const marks = `< </ > /> / = " ' <! <? <!-- --> --!> - -- ! <![CDATA[ ]]> <!DOCTYPE &amp; &amp &notit; &#x41; &# & x HREF é 山`;
  const fragment = fc.constantFrom(
    ...names.flatMap((name) => [`<${name}`, `<${name}>`, `</${name}`, `</${name}>`]),
    ...`${marks} ${marks}`.split(' '),
    ...[' ', ' ', ' ', '\n', '\r\n', '\r', '\t', '\f', '\0', ' a=b', ' a="', " c='>'", '>', '>'],
  );
  const page = fc.array(fragment, { maxLength: 30, size: 'max' }).map((parts) => `<body>${parts.join('')}`);
  fc.assert(fc.property(page, expectSameTree), { seed: 12, numRuns: Number(process.env.SCANNER_RUNS ?? 10_000) });
});

it('reads bytes, even malformed ones, as it would their decoded text', () => {
  const syntax = [
    '<p>',
    '</p>',
    '<p ',
    '<x',
    ' a="',
    '"',
    ' b=',
    '>',
    '<!--',
    '-->',
    '<style>',
    '&amp;',
    '&',
    '\r',
    'x'.repeat(170),
  ];
  const halves = [
    [0xc3],
    [0xa9],
    [0xe5, 0xb1],
    [0xf0, 0x9f, 0x98],
    [0x80],
    [0xff],
    [0xed, 0xa0, 0x80],
    [0xef, 0xbb, 0xbf],
  ];
  const piece = fc.constantFrom(
    ...[...syntax, 'é', '山', '😀'].map((text) => Buffer.from(text)),
    ...halves.map((bytes) => Buffer.from(bytes)),
  );
  const isSame = (pieces: Buffer[]) => {
    const bytes = Buffer.concat([Buffer.from('<body>'), ...pieces]);
    // Names are put in lower case beyond ASCII too, as selectors are.
    const [ours, theirs] = [parseTree(bytes, 'html', settings), byParse5(bytes.toString())];
    expect(outline(ours).toLowerCase()).toBe(outline(theirs).toLowerCase());
  };
  fc.assert(fc.property(fc.array(piece, { maxLength: 20, size: 'max' }), isSame), { seed: 12, numRuns: 3000 });
});

it.runIf(existsSync(MANUAL))('and the pages of the PostgreSQL manual', () => {
  const pages = readdirSync(MANUAL).filter((name, at) => name.endsWith('.html') && at % 10 === 0);
  expect(pages.length).toBeGreaterThan(100);
  for (const name of pages) expectSameTree(readFileSync(`${MANUAL}/${name}`, 'utf8'));
});

it.runIf(existsSync(REAL_PAGES))('and pages from the real web', { timeout: 600_000 }, () => {
  const lines = brotliDecompressSync(readFileSync(REAL_PAGES));
  const every = Number(process.env.SCANNER_EVERY ?? 40);
  let count = 0;
  for (let from = 0, to; (to = lines.indexOf('\n', from)) > 0; from = to + 1) {
    if (count++ % every === 0) expectSameTree(JSON.parse(lines.toString('utf8', from, to)).html);
  }
  expect(count).toBeGreaterThan(700);
});
