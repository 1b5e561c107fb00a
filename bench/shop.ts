import { defineSpider } from 'dragline';

export default defineSpider({
  name: 'shop',
  args: { start: { required: true, description: 'The URL of the shop’s first page.' } },
  settings: { concurrency: 64, perHostConcurrency: 8, delayMs: 0, allowAddresses: ['127.0.0.0/8'] },
  start: ({ args, request }) => request(args.start!),
  *parse(page) {
    yield {
      url: page.url,
      title: page.css('h1.title::text').get(),
      price: page.css('p.price::text').get(),
      tags: page.css('ul.tags li::text').getAll(),
    };
    yield* page.follow('a[href]');
  },
});
