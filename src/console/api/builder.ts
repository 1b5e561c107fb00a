import { Hono } from 'hono';
import type { Site } from '../site.ts';

export function builderRoutes(_site: Site): Hono {
  return new Hono();
}
