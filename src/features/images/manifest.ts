// Downloads images and other files as ordinary requests, stores them, and records which pages use them.
import { addFeature } from '../../engine/feature.ts';
import {
  flag,
  harmless,
  list,
  neutral,
  ofDownloads,
  oneOf,
  wholeNumber,
  type ValuesOf,
} from '../../spider/settings/kinds.ts';

const IMAGE_TYPE = /^(image\/)?(jpe?g|a?png|gif|webp|avif|svg(\+xml)?|tiff?|bmp|ico|x-icon|heic|heif|jxl)$/i;

const settings = {
  downloadImages: harmless(flag(false, 'Store each page’s pictures under the SHA-256 of their bytes.')),
  imageCandidates: harmless(
    oneOf(['largest', 'all'], 'Which to download when one element offers a picture in several sizes.'),
  ),
  imageTypes: harmless(
    ofDownloads(
      list([], 'Store only pictures of these types, judged by their bytes. If empty, all.', {
        expects: 'a type of picture such as jpeg, png, gif, webp, avif or svg',
        test: (type) => IMAGE_TYPE.test(type),
      }),
    ),
  ),
  minImageWidth: harmless(ofDownloads(wholeNumber(0, [0], 'Skip pictures that are fewer pixels wide.'))),
  minImageHeight: harmless(ofDownloads(wholeNumber(0, [0], 'Skip pictures that are fewer pixels high.'))),
  minImageBytes: harmless(ofDownloads(wholeNumber(0, [0], 'Skip pictures with fewer bytes.'))),
  maxImageBytes: harmless(ofDownloads(wholeNumber(64_000_000, [1, 1_000_000_000], 'Skip pictures with more bytes.'))),
  thumbnailSize: harmless(
    ofDownloads(wholeNumber(0, [0, 2000], 'Store a JPEG thumbnail with this many pixels on its longer side. 0: none.')),
  ),
  keepImages: harmless(
    ofDownloads(oneOf(['all', 'matches'], 'Keep every picture, or only the copies of pictures in the catalogue.')),
  ),
  packImages: harmless(
    neutral(
      oneOf(
        ['auto', 'always', 'never'],
        'Store many pictures in one file, which costs less on AWS. `auto` does so in a search for copies: with `downloadImages`, `matchImages` and a catalogue.',
      ),
    ),
  ),
};

declare module '../../spider/settings/index.ts' {
  interface SettingValues extends ValuesOf<typeof settings> {}
}

addFeature({
  settings: { Pictures: settings },
  hooks: async (context) => [
    ...(await import('./placeholders.ts')).placeholderHooks(context),
    ...(await import('./links/index.ts')).linkHooks(context),
    ...(await (await import('./downloads.ts')).downloadHooks(context)),
  ],
  streams: ['images'],
  // The images inside a page, a stylesheet or a PDF join the downloads' stream.
  sideOutputs: { uses: {}, images: {} },
  owns: { folders: ['tdmrep'] },
});
