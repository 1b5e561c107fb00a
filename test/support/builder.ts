import type { Page } from 'playwright-core';
import { blankSpider, checkedSpider } from '../../src/devtools/builder/draft.ts';
import { applyEdit, type Edit } from '../../src/devtools/builder/edits.ts';
import { previewStep } from '../../src/devtools/builder/preview.ts';
import { makePage } from '../../src/devtools/testing/index.ts';
import { attributeOf, descendantsOf } from '../../src/spider/html/tree/node.ts';
import { readableTextOf } from '../../src/spider/html/tree/write-out.ts';
import { insideOf } from '../../src/spider/page.ts';

export const SITE = 'https://shop.example';
const pageOf = (body: string, path = '/'): any => makePage(`<!doctype html><html><body>${body}`, { url: SITE + path });

/** A user at work on one page, who clicks things by their words. */
export function builderOn(body: string, text = blankSpider(SITE), step = 'page') {
  const { document } = insideOf(pageOf(body));
  const nodeWith = (words: string) =>
    descendantsOf(document.tree.document).findLast(
      (node) => node.kind === 'element' && (attributeOf(node, 'alt') ?? readableTextOf(node)) === words,
    )!.index;
  const self = {
    edit: (edit: Edit) => ((text = applyEdit(text, step, edit, document).text), self),
    click: (...all: string[]) => (all.forEach((words) => self.edit({ do: 'pick', node: nodeWith(words) })), self),
    mark: (what: 'next' | 'detail', words: string) => self.edit({ do: what, node: nodeWith(words) }),
    text: () => text,
    step: () => checkedSpider(text).steps[step]!,
    read: (other = body, path?: string) => previewStep(checkedSpider(text), step, pageOf(other, path)),
    items: (other = body) => self.read(other).rows.map(({ item }) => item),
  };
  return self;
}

export const each = <Value>(values: Value[], write: (value: Value, at: number) => string) => values.map(write).join('');

export function controlsOf(page: Page) {
  return {
    frame: page.frameLocator('iframe'),
    rows: page.getByRole('region', { name: 'What this page gives' }),
    press: (name: string) => page.getByRole('button', { name, exact: true }).click(),
    /** Waits until the builder says this, and is ready for a click. */
    told: async (words: string) => {
      await page.getByText(words).waitFor();
      await page.locator('[role=application][aria-busy=false]').waitFor();
    },
    refused: (words: string) => page.getByRole('alert').getByText(words).waitFor(),
    begin: async (url: string) => {
      await page.getByLabel('Address of the page').fill(url);
      await page.keyboard.press('Enter');
    },
  };
}
