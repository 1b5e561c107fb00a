import fc from 'fast-check';
import { expect, it } from 'vitest';
import { printOf } from '../../../src/features/barren/memory.ts';
import { TellingWords, wordsIn } from '../../../src/features/barren/words.ts';

it('gives a text the fingerprint of its telling words, in any script', () => {
  const piece = fc.constantFrom(
    ...'Print print p 7 12 x9 é İ 山 @ [ ` { / : _ — ’ … ‧ ²'.split(' '),
    ' ',
    '\n',
    '\u00a0',
  );
  const text = fc.array(piece, { maxLength: 12 }).map((pieces) => pieces.join(''));
  const property = fc.property(text, text, fc.boolean(), (target, shown, isNamed) => {
    const words = new TellingWords(target, isNamed);
    const telling = wordsIn(shown).filter((word) => words.tells(word));
    expect(words.printOf(shown, 1)).toEqual({ print: printOf(telling.join(''), 1), count: telling.length });
  });
  fc.assert(property, { seed: 1, numRuns: 3000 });
});
