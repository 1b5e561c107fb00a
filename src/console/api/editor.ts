import { Hono } from 'hono';
import { z } from 'zod';
import { bodyOf } from '../calls.ts';
import type { Site } from '../site.ts';
import { listFiles, readSpiderFile, writeSpiderFile } from './editor/files.ts';

const Saving = z.strictObject({ text: z.string(), version: z.string().min(1).optional() });

export function editorRoutes(_site: Site): Hono {
  return new Hono()
    .get('/files', async (c) => c.json(await listFiles()))
    .get('/files/:path{.+}', async (c) => c.json(await readSpiderFile(c.req.param('path'))))
    .put('/files/:path{.+}', async (c) => {
      const { text, version } = await bodyOf(c, Saving);
      return c.json(await writeSpiderFile(c.req.param('path'), text, version));
    });
}
