import { flag, wholeNumber } from './kinds.ts';

export const pageSettings = {
  maxLinks: wholeNumber(100_000, [1], 'Links in one page.'),
  maxElements: wholeNumber(500_000, [10], 'Elements and comments in one page.'),
  maxNesting: wholeNumber(20_000, [10], 'Elements open inside one another in a page, unclosed ones included.'),
  exactHtml: flag(
    false,
    'Build the very tree that a browser builds, so that selectors copied from developer tools match. It is slower.',
  ),
  obeyRobotsTags: flag(
    false,
    'Obey robots meta tags and X-Robots-Tag: keep no items from a `noindex` page, and follow no links on a `nofollow` page.',
  ),
  obeyNofollow: flag(false, 'Do not follow links marked `rel="nofollow"`.'),
};
