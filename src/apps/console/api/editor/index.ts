// The routes that read, save, check and debug spiders' files.
import { Hono } from 'hono';
import { z } from 'zod';
import { draftSpider } from '../../../../devtools/project/generate.ts';
import { TEMPLATES, type TemplateName } from '../../../../devtools/project/templates/spiders.ts';
import { typeProblemsInDraft } from '../../../../devtools/project/type-check.ts';
import { oneAtATime } from '../../../../engine/time.ts';
import { parseSpiderText, type FileProblem } from '../../../../spider/data/parse.ts';
import { holdsSpider } from '../../../../spider/loader/data-file.ts';
import { projectRoot } from '../../../../spider/loader/project-root.ts';
import { stringifyExact } from '../../../../util/json/exact.ts';
import { bodyOf } from '../../calls.ts';
import type { ConsoleContext } from '../../context.ts';
import { operator } from '../../roles.ts';
import { DEBUG_RUN, Debugger } from './debugger.ts';
import { listFiles, locate, MAX_FILE_BYTES, readSpiderFile, refuseNamesake, writeSpiderFile } from './files.ts';

const MOST_PROBLEMS = 100;

export interface Checked {
  problems: FileProblem[];
}

const text = z.string().max(MAX_FILE_BYTES);
const name = z.string().min(1).max(200);

const Saving = z.strictObject({ text, version: name.optional() });
const Checking = z.strictObject({ text, path: name.optional() });
const Creating = z.strictObject({
  name: z.string(),
  template: z.enum(Object.keys(TEMPLATES) as TemplateName[]).default('plain'),
  url: z.string().optional(),
});
const Selecting = z.strictObject({
  page: name,
  selector: z.string().min(1).max(2000),
  language: z.enum(['css', 'xpath']).default('css'),
});

const inTurn = oneAtATime();

async function problemsIn({ path, text }: z.infer<typeof Checking>, signal: AbortSignal): Promise<FileProblem[]> {
  if (!path || !/\.m?[jt]s$/i.test(path)) return holdsSpider(text) ? parseSpiderText(text).problems : [];
  const file = await locate(path);
  // Whoever has typed on meanwhile no longer waits for this text.
  const problems = await inTurn(async () => (signal.aborted ? [] : typeProblemsInDraft(projectRoot(), file, text)));
  return problems.map(({ line, column, message }) => ({ line, column, field: '', message }));
}

export function editorRoutes(context: ConsoleContext): Hono {
  const debug = new Debugger(context);
  return new Hono()
    .get('/files', operator, async (c) => c.json(await listFiles()))
    .post('/files', operator, async (c) => {
      const wanted = await bodyOf(c, Creating);
      const { fileName, source } = draftSpider(wanted);
      await refuseNamesake(wanted.name);
      return c.json(await writeSpiderFile(fileName, source), 201);
    })
    .get('/files/:path{.+}', operator, async (c) => c.json(await readSpiderFile(c.req.param('path'))))
    .put('/files/:path{.+}', operator, async (c) => {
      const saving = await bodyOf(c, Saving);
      return c.json(await writeSpiderFile(c.req.param('path'), saving.text, saving.version));
    })
    .post('/debug/check', operator, async (c) => {
      const problems = await problemsIn(await bodyOf(c, Checking), c.req.raw.signal);
      return c.json<Checked>({ problems: problems.slice(0, MOST_PROBLEMS) });
    })
    .post('/debug/run', operator, async (c) => {
      const report = await debug.run(await bodyOf(c, DEBUG_RUN), c.req.raw.signal);
      return c.body(stringifyExact(report), 200, { 'content-type': 'application/json' });
    })
    .post('/debug/select', operator, async (c) => {
      const { page, ...selecting } = await bodyOf(c, Selecting);
      return c.json(await debug.select(page, selecting));
    });
}
