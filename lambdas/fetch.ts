import type { Spider } from '../src/spider/definition.ts';
import { workHandler, type WorkHandler } from './work.ts';

export function fetchHandler(spiders: readonly Spider[]): WorkHandler {
  return workHandler(spiders, { hasBrowser: false });
}
