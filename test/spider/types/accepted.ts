import { defineRuleSpider, defineSitemapSpider, defineSpider, type Page, secret } from 'dragline';

export const quotes = defineSpider<{ author: { quote: string } }>({
  name: 'quotes',
  startUrls: ['https://quotes.toscrape.com/'],
  *parse(page) {
    for (const quote of page.css('.quote')) {
      yield* page.follow(quote.css('a.about'), { callback: 'author', data: { quote: quote.css('.text').text() } });
    }
    yield* page.follow('li.next a');
  },
  callbacks: {
    *author(page) {
      yield { name: page.css('h3').text(), firstQuote: page.data.quote };
    },
  },
});

interface Product {
  name: string;
}

interface Callbacks {
  parse: { region: string } | undefined;
  list: undefined;
  product: { position: number };
  nothing: undefined;
}

const titleOf = (page: Page<Callbacks>): string => page.title;

export const everyForm = defineSpider<Callbacks>({
  name: 'forms',
  args: { tag: { default: 'a' } },
  async *start({ request, args, store }) {
    yield request(`https://example.com/${args.tag}`, {
      callback: 'list',
      json: { key: secret('key'), n: await store.get('n') },
    });
  },
  parse: (page) => [
    { region: page.data?.region, title: titleOf(page) },
    page.submit('form', { q: 1 }, { callback: 'list' }),
  ],
  callbacks: {
    list: (page) =>
      page.follow(page.links({ allow: /a/ }), { callback: 'product', data: { position: 1 }, onError: 'gone' }),
    async product(page): Promise<Product> {
      return { name: page.json<string[]>()[page.data.position] ?? '' };
    },
    nothing(page) {
      page.log.info(page.$('h1').text());
    },
  },
  errorCallbacks: {
    *gone({ url, reason, request }) {
      yield { url, reason };
      yield { ...request(url, { callback: 'list' }), priority: 1 };
    },
  },
  closed: ({ log, reason }) => log.info(reason),
});

export const plain = defineSpider({ name: 'plain', parse: (page) => (page.depth > 0 ? { url: page.url } : undefined) });

export const ruled = defineRuleSpider({
  name: 'ruled',
  rules: [{ allow: '/a/', parse: (page) => ({ title: page.title }) }],
});

export const mapped = defineSitemapSpider({
  name: 'mapped',
  sitemapUrls: ({ args }) => [args.site!],
  filter: ({ url }) => url.length < 100,
  parse: (page) => ({ title: page.title }),
});
