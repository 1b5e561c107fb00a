import { UsageError } from '../errors.ts';
import type { Order } from './order.ts';

/** For a stack whose Lambda has no decoder, on which nearly every picture would fail. */
export function refusePictures({ spider, compiled, overrides }: Order): void {
  const { downloadImages } = { ...spider.settings, ...overrides };
  if (!downloadImages && (compiled || spider.name !== 'download')) return;
  throw new UsageError(
    'This crawl stores pictures, but the stack was deployed without their decoder. Run `npx cdk deploy -c pictures=true`.',
  );
}
