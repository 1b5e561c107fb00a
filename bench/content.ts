// Fits the trees that choose a page's main content, and scores them.
//
//   npm run bench -- content --pages FILE [--write] [--held-out]
//
//   --pages FILE   JSON Lines, plain or as .br, with each page's `url`, `type`, `html` and right `text`
//   --write        puts the trees into src/spider/html/content/weights.ts
//   --held-out     fits nothing, and scores the present trees on the third of the sites that fitting never sees
//
// It prints the F1 of the Markdown's words for each type of page, from a cross-validation that keeps a site's pages
// together. The same pages give the same trees.
import { writeFileSync } from 'node:fs';
import { parseArgs } from 'node:util';
import { contentFrom, mainContentOf } from '../src/spider/html/content/main.ts';
import { fit, lessonOf } from './content/fit.ts';
import { isHeldOut, readSamples, scoreOf, summaryOf, type Sample } from './content/pages.ts';

const HEADER = `// Written by \`npm run bench -- content --write\`. Fitted to pages of WCXB, the Web Content Extraction Benchmark, by
// Murrough Foley (https://github.com/Murrough-Foley/web-content-extraction-benchmark at c039d5e, CC BY 4.0).`;

function report(title: string, samples: Sample[], markdownOf: (sample: Sample, at: number) => string): void {
  const scores = samples.map((sample, at) => scoreOf(markdownOf(sample, at), sample.text));
  console.log(`${title}, ${samples.length} pages: ${summaryOf(samples, scores)}`);
}

const { values } = parseArgs({
  options: { pages: { type: 'string' }, write: { type: 'boolean' }, 'held-out': { type: 'boolean' } },
});
if (!values.pages) throw new Error('Name the file of pages with --pages.');
const all = readSamples(values.pages);

if (values['held-out']) {
  report('Held out', all.filter(isHeldOut), ({ document }) => mainContentOf(document).markdown());
} else {
  const samples = all.filter((sample) => !isHeldOut(sample));
  const lessons = samples.map(lessonOf);
  const trees = fit(lessons);
  report('Cross-validated', samples, ({ document }, at) =>
    contentFrom(document, lessons[at]!.layout, lessons[at]!.chances).markdown(),
  );
  const lines = trees.map((round) => `  '${round.toString()}',\n`).join('');
  if (values.write)
    writeFileSync('src/spider/html/content/weights.ts', `${HEADER}\nexport const WEIGHTS = [\n${lines}];\n`);
}
