// Chooses among all that is said of a picture.
import { isCaption, isMereLabel } from '../../../spider/html/images/words.ts';
import { roleOfUse } from '../file-roles.ts';
import type { UsedImage } from '../records.ts';

export interface RankedCaption {
  text: string;
  /** Greater is better. */
  rank: number;
}

/** Beyond this, a longer text is no better. */
const ENOUGH_CHARACTERS = 200;

/** Each merit outweighs all that follow it, and length comes last. */
function ranked(text: string, merits: boolean[]): RankedCaption {
  const rank = merits.reduce((sum, merit) => 2 * sum + Number(merit), 0);
  return { text, rank: rank * (ENOUGH_CHARACTERS + 1) + Math.min(text.length, ENOUGH_CHARACTERS) };
}

/** The same whichever comes first, so that an export does not depend on the order of its crawl. */
export function betterOf(one: RankedCaption | undefined, other: RankedCaption | undefined): RankedCaption | undefined {
  if (!one || !other) return one ?? other;
  return other.rank > one.rank || (other.rank === one.rank && other.text < one.text) ? other : one;
}

export function bestCaptionOf(copies: readonly UsedImage[]): RankedCaption | undefined {
  let best: RankedCaption | undefined;
  for (const { caption: listed, uses } of copies) {
    // The user's own list is not second-guessed.
    if (listed) best ??= { text: listed, rank: Number.MAX_SAFE_INTEGER };
    for (const use of uses) {
      for (const text of [use.caption, use.alt]) {
        if (!text || !isCaption(text, use.url)) continue;
        const merits = [
          !isMereLabel(text),
          roleOfUse(use) === 'content',
          text === use.caption,
          use.shownAs !== 'entry',
        ];
        best = betterOf(best, ranked(text, merits));
      }
    }
  }
  return best;
}
