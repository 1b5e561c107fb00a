// Each statement after the type is wrong in one way, and the compiler must say so.
import { defineSpider, type Page } from 'dragline';

type Callbacks = { author: { quote: string } };
declare const page: Page<Callbacks, { quote: string }>;
declare const plain: Page;
const name = 'wrong';
const author = (): void => {};

export const wrongName = page.follow('a', { callback: 'autor', data: { quote: '' } });
export const undeclaredName = plain.follow('a', { callback: 'author' });
export const functionForName = page.follow('a', { callback: author });
export const missingData = page.follow('a', { callback: 'author' });
export const wrongData = page.follow('a', { callback: 'author', data: { quote: 1 } });
export const wrongDataInRequest = page.request('/', { callback: 'author', data: {} });
export const wrongDataInForm = page.submit('form', {}, { callback: 'author' });
export const wrongField = page.data.quotation;
export const unknownOption = page.follow('a', { dont_filter: true });
export const missingCallbacks = defineSpider<Callbacks>({ name, parse() {} });
export const missingCallback = defineSpider<Callbacks>({ name, parse() {}, callbacks: {} });
export const extraCallback = defineSpider<Callbacks>({ name, parse() {}, callbacks: { author, other: author } });
export const undeclaredCallback = defineSpider({ name, parse() {}, callbacks: { author } });
export const scrapySpelling = defineSpider({ name, parse() {}, start_urls: [] });
export const unknownSetting = defineSpider({ name, parse() {}, settings: { delay: 1 } });
export const textForItem = defineSpider({ name, parse: ({ title }) => title });
export const selectionForItem = defineSpider({ name, parse: () => [plain.css('a')] });
export const forgottenStar = defineSpider({
  name,
  *parse() {
    yield plain.follow('a');
  },
});
export const forgottenStarAmongItems = defineSpider({
  name,
  async *parse() {
    yield { name };
    yield plain.follow('a');
  },
});
export const forgottenAwait = defineSpider({
  name,
  *parse() {
    yield Promise.resolve({ name });
  },
});
export const returnInGenerator = defineSpider({
  name,
  *parse() {
    yield { name };
    return plain.follow('a');
  },
});
