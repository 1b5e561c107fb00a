import { Hono } from 'hono';
import type { Site } from '../site.ts';
import { previewRoutes } from './builder/previews.ts';

export function builderRoutes(site: Site): Hono {
  return new Hono().route('/', previewRoutes(site));
}
