import { Hono } from 'hono';
import { z } from 'zod';
import { blankSpider, checkedSpider } from '../../builder/draft.ts';
import { applyEdit, editSchema, type Edited } from '../../builder/edits.ts';
import { outlineOf, type Outline } from '../../builder/outline.ts';
import { readPage } from '../../builder/reading.ts';
import type { AnyPage } from '../../data-spider/entries.ts';
import { Document } from '../../spider/document.ts';
import { makePage } from '../../testing/index.ts';
import { bodyOf } from '../calls.ts';
import type { Site } from '../site.ts';
import { loadPage } from './builder/pages.ts';
import { keptPage, previewRoutes } from './builder/previews.ts';

/** A spider's file, which the caller holds between calls. */
export interface DraftAnswer extends Edited {
  outline: Outline;
}

const inStep = z.object({ text: z.string(), step: z.string() });
const draftBody = z.union([z.object({ text: z.string() }), z.object({ url: z.string() })], 'needs a text or a url');
const editBody = inStep.extend({ edit: editSchema, preview: z.string().optional() });
const pageBody = inStep.extend({ url: z.string(), isLink: z.boolean().optional() });
const readingBody = inStep.extend({ preview: z.string(), earlier: z.record(z.string(), z.unknown()).optional() });

const withOutline = (edited: Edited): DraftAnswer => ({ ...edited, outline: outlineOf(checkedSpider(edited.text)) });

export function builderRoutes(site: Site): Hono {
  return new Hono()
    .route('/', previewRoutes(site))
    .post('/builder/drafts', async (c) => {
      const given = await bodyOf(c, draftBody);
      return c.json(withOutline({ text: 'text' in given ? given.text : blankSpider(given.url) }));
    })
    .post('/builder/edits', async (c) => {
      const { text, step, edit, preview } = await bodyOf(c, editBody);
      const page = preview === undefined ? undefined : keptPage(preview);
      return c.json(withOutline(applyEdit(text, step, edit, page && new Document(page.response, page.settings))));
    })
    .post('/builder/pages', async (c) => {
      const { text, ...wanted } = await bodyOf(c, pageBody);
      return c.json(await loadPage(site, checkedSpider(text), wanted, c.req.raw.signal));
    })
    .post('/builder/readings', async (c) => {
      const { text, step, preview, earlier } = await bodyOf(c, readingBody);
      const { response, settings } = keptPage(preview);
      const headers = response.headers as Record<string, string>;
      const page = makePage(response.body, { url: response.url, headers, settings, data: { '@item': earlier } });
      return c.json(readPage(checkedSpider(text), step, page as AnyPage));
    });
}
