import { flag, harmless, neutral, ofDownloads, wholeNumber } from './kinds.ts';

export const pageSettings = {
  content: harmless(
    flag(false, 'Add each page’s headline, author, date, language and main text to the items of the `site` spider.'),
  ),
  maxLinks: harmless(wholeNumber(100_000, [1], 'Links in one page.')),
  maxElements: harmless(wholeNumber(500_000, [10], 'Elements and comments in one page.')),
  maxNesting: harmless(
    wholeNumber(20_000, [10], 'Elements open inside one another in a page, unclosed ones included.'),
  ),
  exactHtml: harmless(
    flag(
      false,
      'Build the very tree that a browser builds, so that selectors copied from developer tools match. It is slower.',
    ),
  ),
  obeyRobotsTags: harmless(
    flag(
      false,
      'Obey robots meta tags and X-Robots-Tag: keep no items from a `noindex` page, and follow no links on a `nofollow` page.',
    ),
  ),
  obeyNofollow: harmless(flag(false, 'Do not follow links marked `rel="nofollow"`.')),
};

/** For `page.download`, whatever the kind of file. */
export const downloadSettings = {
  obeyOptOuts: harmless(
    ofDownloads(flag(false, 'Skip pictures marked noai, noimageai or noimageindex, or reserved from data mining.')),
  ),
  maxDownloads: harmless(
    neutral(
      wholeNumber(
        10_000_000,
        [1],
        'Fetches of pictures, stylesheets and other files in a crawl, which maxPages does not count. Never exceeded.',
      ),
    ),
  ),
  maxFileBytes: harmless(
    ofDownloads(wholeNumber(1_000_000_000, [1, 5_000_000_000], 'Size of a downloaded file, such as a PDF or a video.')),
  ),
  fileTimeoutMs: harmless(
    neutral(wholeNumber(300_000, [100, 86_400_000], 'Time for a download that is larger than 2 MB.')),
  ),
};
