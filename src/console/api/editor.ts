import { Hono } from 'hono';
import type { Site } from '../site.ts';

export function editorRoutes(_site: Site): Hono {
  return new Hono();
}
