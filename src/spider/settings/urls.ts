import { flag, wholeNumber } from './kinds.ts';

export const urlSettings = {
  maxUrlLength: wholeNumber(4096, [20, 16_384], 'Characters in a URL.'),
  sitemaps: flag(false, 'Have the `site` spider read each site’s sitemaps too.'),
};
