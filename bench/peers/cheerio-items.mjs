/** Each spider's item, for the peers that read pages with cheerio. */
export const ITEMS = {
  shop: ($, url) => ({
    url,
    title: $('h1.title').text(),
    price: $('p.price').text(),
    tags: Array.from($('ul.tags li'), (tag) => $(tag).text()),
  }),
  site: ($, url, status) => ({
    url,
    status,
    title: $('title').text(),
    images: Array.from(
      $('img[src], object[type^=image]'),
      ({ attribs }) => new URL(attribs.src ?? attribs.data, url).href,
    ),
  }),
};
