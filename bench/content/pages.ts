import { createHash } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { brotliDecompressSync } from 'node:zlib';
import { getDomain } from 'tldts';
import { Document } from '../../src/spider/html/document.ts';
import { withDefaults } from '../../src/spider/settings/index.ts';

export interface Sample {
  id: string;
  url: string;
  type: string;
  /** The right content. */
  text: string;
  document: Document;
  /** A number that all the pages of a site share. */
  site: number;
}

export function documentOf(url: string, html: string): Document {
  const headers = { 'content-type': 'text/html; charset=utf-8' };
  return new Document({ url, status: 200, headers, setCookies: [], body: Buffer.from(html) }, withDefaults({}));
}

export function readSamples(file: string): Sample[] {
  const bytes = file.endsWith('.br') ? brotliDecompressSync(readFileSync(file)) : readFileSync(file);
  const samples: Sample[] = [];
  for (let from = 0, to; (to = bytes.indexOf(10, from)) > 0; from = to + 1) {
    const { id, url, type, text, html } = JSON.parse(bytes.toString('utf8', from, to)) as Sample & { html: string };
    const site = createHash('sha256')
      .update(getDomain(url) ?? url)
      .digest()
      .readUInt32BE();
    // With no address of its own, so that the scores hold for a page wherever it is served.
    samples.push({ id, url, type, text, site, document: documentOf('https://example.com/page', html) });
  }
  return samples;
}

export const isHeldOut = ({ site }: Sample): boolean => site % 3 === 0;

export const wordsOf = (text: string): string[] => text.toLowerCase().match(/[\p{L}\p{N}_]+/gu) ?? [];

/** The data set's own measure: F1 over the two bags of words, with the addresses taken out of the Markdown. */
export function scoreOf(markdown: string, text: string): number {
  const given = wordsOf(markdown.replaceAll(/!\[[^\]]*\]\([^)]*\)|\]\([^)]*\)/g, ' '));
  const right = wordsOf(text);
  const left = new Map<string, number>();
  for (const word of right) left.set(word, (left.get(word) ?? 0) + 1);
  const shared = given.filter((word) => left.get(word) && left.set(word, left.get(word)! - 1)).length;
  return shared && (2 * shared) / (given.length + right.length);
}

export function summaryOf(samples: Sample[], scores: number[]): string {
  const types = [...new Set(samples.map(({ type }) => type))].sort();
  const meanOf = (type: string): string => {
    const some = scores.filter((_, at) => type === 'all' || samples[at]!.type === type);
    return `${type} ${(some.reduce((sum, score) => sum + score, 0) / some.length).toFixed(3)}`;
  };
  return ['all', ...types].map(meanOf).join(', ');
}
