import { defineSpider } from 'dragline';

export default defineSpider({
  name: 'pages',
  settings: { delayMs: 0 },
  parse: (page) => ({
    url: page.url,
    title: page.title,
    links: page.links().length,
    images: page.css('img[src]').map((image) => page.resolve(image.attr('src'))),
  }),
});
