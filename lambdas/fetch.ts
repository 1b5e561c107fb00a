import type { Spider } from '../src/spider/spider.ts';
import { workHandler, type WorkHandler } from './work.ts';

export function fetchHandler(spiders: readonly Spider[]): WorkHandler {
  return workHandler(spiders, { hasBrowser: false });
}
