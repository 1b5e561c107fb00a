import { defineSpider } from 'dragline';

/** Quotations and their authors, from a site that exists for practising on. */
export default defineSpider<{ author: undefined }>({
  name: 'quotes',
  args: {
    tag: { description: 'Only the quotations with this tag.' },
    site: { default: 'https://quotes.toscrape.com/', description: 'Where the site is.' },
  },
  start: ({ args, request }) =>
    request(new URL(args.tag ? `/tag/${encodeURIComponent(args.tag)}/` : '/', args.site).href),
  *parse(page) {
    for (const quote of page.css('.quote')) {
      yield { text: quote.css('.text').text(), author: quote.css('.author').text(), tags: quote.css('.tag').texts() };
    }
    yield* page.follow('.author + a', { callback: 'author' });
    yield* page.follow('li.next a');
  },
  callbacks: {
    author: (page) => ({
      name: page.css('.author-title').text(),
      born: page.css('.author-born-date').text(),
      biography: page.css('.author-description').text(),
    }),
  },
});
