import type { FeatureContext, Hooks } from '../../../engine/feature.ts';
import { DamagedError } from '../../../util/errors.ts';
import { hasCatalogue } from '../../copies/index.ts';
import type { ImageRecord } from '../records.ts';
import { Packer } from './packer.ts';
import { unpack } from './reading.ts';

/** Gives a packer only if the crawl is to pack its images. */
export async function packing(context: FeatureContext): Promise<{ packer?: Packer; hooks: Hooks }> {
  const { engine } = context;
  if (await shouldPack(context)) {
    const packer = new Packer(engine);
    const around: Hooks['around'] = (inner) => ({
      async flush() {
        await Promise.all([packer.flush(), inner.flush()]);
      },
    });
    return { packer, hooks: { around } };
  }
  // The crawl whose result this one takes over may have packed the image.
  const amend: Hooks['amend'] = async (_row, outcome) => {
    if (!outcome.unchanged) return outcome;
    for (const line of [...(outcome.stream === 'images' ? outcome.items : []), ...(outcome.side?.images ?? [])]) {
      const image = JSON.parse(line) as ImageRecord;
      if (image.packed) await unpack(engine.backend, image).catch(ignoreDamage);
    }
    return outcome;
  };
  return { hooks: { amend } };
}

async function shouldPack({ engine, crawl, settings }: FeatureContext): Promise<boolean> {
  const { packImages, keepImages, downloadImages, matchImages } = settings;
  // An image that waits to be matched is deleted by itself, and the `download` spider's items each name a file.
  if (keepImages === 'matches' || crawl.itemStream === 'images') return false;
  if (packImages !== 'auto') return packImages === 'always';
  return downloadImages && matchImages && hasCatalogue(engine.backend.records);
}

/** It is for an export to refuse, as with any stored file that has gone, and must not end the worker. */
function ignoreDamage(error: unknown): void {
  if (!(error instanceof DamagedError)) throw error;
}
