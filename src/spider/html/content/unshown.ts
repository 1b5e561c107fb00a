// Text that a page has only in its JSON-LD, as when a script would write it.
import type { PageLayout } from './layout.ts';
import { hashed } from './names.ts';
import { ONE_SENTENCE, proseIn, wordsOf } from './text-block.ts';

/** The declared text of a product, or of an article that shows next to none, less what the kept blocks say. */
export function unshownParagraphs({ blocks, words, declared, isProduct }: PageLayout, kept: Uint8Array): string[] {
  if (!isProduct && proseIn(blocks, kept) >= 5 * ONE_SENTENCE) return [];
  const paragraphs = declared.paragraphs(isProduct);
  if (paragraphs.length === 0) return [];
  const shown = new Set<number>();
  blocks.forEach(({ firstWord, endWord }, at) => {
    for (let word = firstWord + 1; word < endWord && kept[at]; word++)
      shown.add(hashed(words[word - 1]!, words[word]!));
  });
  const isShown = (text: string): boolean => {
    const own = wordsOf(text);
    return own.filter((word, at) => shown.has(hashed(own[at - 1] ?? 0, word))).length >= (own.length - 1) / 2;
  };
  return isShown(paragraphs.join(' ')) ? [] : paragraphs.filter((text) => !isShown(text));
}
