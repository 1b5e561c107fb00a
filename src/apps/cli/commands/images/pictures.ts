import type { BackendOptions } from '../../../../crawls/open-backend.ts';
import { settingsOf } from '../../../../engine/crawl/crawls.ts';
import { checkExport, exportImages, manifestOf, type ExportOptions } from '../../../../features/images/export/index.ts';
import { STANDARD_OUTPUT } from '../../../../io/feeds/destination.ts';
import { counted, formatCount } from '../../../../util/text/figures.ts';
import { onCrawl } from '../../open-backend.ts';
import { refuseToReplace } from '../../results.ts';
import { clearProgress, say, showProgress } from '../../terminal.ts';

export async function images(
  name: string,
  options: BackendOptions & ExportOptions & { force?: boolean },
): Promise<void> {
  await onCrawl(name, options, async ({ backend }, crawl) => {
    await checkExport(options);
    await refuseToReplace(backend.records, crawl, manifestOf(options.output), options);
    const isQuiet = options.output === STANDARD_OUTPUT;
    const exported = await exportImages(backend, crawl, options, (count) => {
      if (!isQuiet) showProgress(`Writing: ${counted(count, 'file')}`);
    }).finally(clearProgress);

    const { manifest, written, byRole, tooSmall, uncaptioned, nearDuplicates, optedOut, cutOff, missing } = exported;
    if (!isQuiet) say(`${manifest} lists ${counted(written, 'file')}.`);
    const roles = Object.entries(byRole).sort(([, one], [, other]) => other - one);
    const ofOtherRoles = roles.reduce((sum, [, count]) => sum + count, 0);
    if (ofOtherRoles > 0) {
      const each = roles.map(([role, count]) => `${role} ${formatCount(count)}`).join(', ');
      say(
        `Left out ${counted(ofOtherRoles, 'picture')} by role: ${each}.${options.role ? '' : ' To have them too, add --role all.'}`,
      );
    }
    if (tooSmall > 0) say(`Left out ${counted(tooSmall, 'file')} of too few pixels, or of unknown size.`);
    if (uncaptioned > 0) say(`Left out ${counted(uncaptioned, 'file')} with no caption.`);
    if (nearDuplicates > 0) say(`Left out ${counted(nearDuplicates, 'near-duplicate')}.`);
    if (optedOut > 0) say(`Left out ${counted(optedOut, 'file')} for an opt-out.`);
    if (cutOff > 0) say(`Left out ${counted(cutOff, 'cut-off picture')}.`);
    if (missing > 0) say(`Left out ${counted(missing, 'file')} whose bytes are no longer stored.`);
    if (
      written + ofOtherRoles + tooSmall + uncaptioned + missing + optedOut + cutOff === 0 &&
      !settingsOf(crawl).downloadImages
    ) {
      say(`${crawl.id} has stored nothing. To store each page’s pictures, crawl with -s downloadImages=true.`);
    }
    if (!crawl.finish) say(`${crawl.id} is ${crawl.state}, so this is only what it has so far.`);
  });
}
