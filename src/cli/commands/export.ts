import { changeCrawl } from '../../engine/crawls.ts';
import { STANDARD_OUTPUT } from '../../output/destination.ts';
import { checkOutput, exportItems } from '../../output/export.ts';
import { onCrawl } from '../place.ts';
import type { PlaceOptions } from '../options.ts';
import { counted, say } from '../terminal.ts';

export async function exportCrawl(
  name: string,
  options: PlaceOptions & { output: string; images?: boolean },
): Promise<void> {
  const { output, images } = options;
  await onCrawl(name, options, async ({ backend }, crawl) => {
    await checkOutput(output);
    const count = await exportItems(backend, crawl.id, images ? 'images' : 'items', output);
    if (output !== STANDARD_OUTPUT) say(`Wrote ${counted(count, images ? 'picture record' : 'item')} to ${output}`);
    if (!crawl.finish) say(`${crawl.id} is ${crawl.state}, so this is only what it has so far.`);
    else if (crawl.awaited && !images) await changeCrawl(backend.records, crawl.id, () => ({ awaited: undefined }));
  });
}
