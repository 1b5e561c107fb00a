import { FEATURES, FIRST_ROUND, FirstFeatures, SecondFeatures } from '../../src/spider/html/content/features.ts';
import { layoutOf, type PageLayout } from '../../src/spider/html/content/layout.ts';
import { isInDoubt } from '../../src/spider/html/content/main.ts';
import type { Trees } from '../../src/spider/html/content/trees.ts';
import { boost, type Example } from './boost.ts';
import { labelsOf } from './labels.ts';
import type { Sample } from './pages.ts';

const FOLDS = 5;
const FIRST_TREES = 70;
const SECOND_TREES = 90;

export interface Lesson {
  layout: PageLayout;
  fold: number;
  examples: Example[];
  /** As given by trees that never saw the page's site. */
  chances: Float32Array;
}

export function lessonOf({ document, text, site }: Sample): Lesson {
  const layout = layoutOf(document);
  const { blocks } = layout;
  const labels = labelsOf(layout, text);
  const features = blocks.length > 0 ? new FirstFeatures(layout) : undefined;
  // Each page counts alike, and a block by about what it can do to the page's F1.
  const sizes = blocks.map(({ length }) => length ** 0.85);
  const [right, whole] = [
    sizes.reduce((sum, size, at) => sum + size * labels[at]!, 0),
    sizes.reduce((sum, size) => sum + size, 0),
  ];
  // A page whose text is mostly not in its markup has nothing to teach.
  const isSound = blocks.reduce((sum, { length }, at) => sum + length * labels[at]!, 0) > text.length / 4;
  const chances = new Float32Array(blocks.length);
  const rows = new Float32Array(blocks.length * FEATURES);
  const examples = blocks.map((_, at) => {
    const row = rows.subarray(at * FEATURES, (at + 1) * FEATURES);
    features!.describe(at, row);
    if (!features!.isMenuLink(at)) chances[at] = 0.5;
    return { row, label: labels[at]!, weight: isSound ? Math.min(0.1, sizes[at]! / (0.8 * right + 0.2 * whole)) : 0 };
  });
  return { layout, fold: Math.floor(site / 3) % FOLDS, examples, chances };
}

/** Gives the trees of both rounds, and leaves the cross-validated chances in the lessons. */
export function fit(lessons: Lesson[]): Trees[] {
  function round(width: number, count: number): Trees {
    const fitTo = (some: Lesson[]): Trees =>
      boost(
        some.flatMap(({ examples, chances }) => examples.filter((_, at) => isInDoubt(chances[at]!))),
        width,
        count,
      );
    const byFold = Array.from({ length: FOLDS }, (_, fold) => fitTo(lessons.filter((lesson) => lesson.fold !== fold)));
    const whole = fitTo(lessons);
    for (const lesson of lessons) {
      const { fold, examples, chances } = lesson;
      lesson.chances = chances.map((chance, at) =>
        isInDoubt(chance) ? byFold[fold]!.chanceOf(examples[at]!.row) : chance,
      );
    }
    return whole;
  }
  const first = round(FIRST_ROUND, FIRST_TREES);
  for (const { layout, examples, chances } of lessons.filter((lesson) => lesson.examples.length > 0)) {
    const features = new SecondFeatures(new FirstFeatures(layout), chances);
    examples.forEach(({ row }, at) => features.describe(at, row));
  }
  return [first, round(FEATURES, SECOND_TREES)];
}
