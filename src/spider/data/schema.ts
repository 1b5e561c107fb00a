import { z } from 'zod';

const text = z.string().min(1);
const oneOrMore = <Entry extends z.ZodType>(entry: Entry): z.ZodUnion<[Entry, z.ZodArray<Entry>]> =>
  z.union([entry, z.array(entry)]);

const selector = text.meta({
  id: 'selector',
  description:
    'CSS; XPath if it begins with /, ./, @, ( or a function; or a path into JSON if it begins with $, as in $.items.',
});
const pattern = text.meta({ id: 'pattern', description: 'A regular expression.' });
const stepName = z
  .string()
  .regex(/^[A-Za-z][\w-]{0,63}$/, 'must begin with a letter, and hold only letters, digits, - and _');
const constant = z.union([z.string(), z.number(), z.boolean(), z.null()]);

const cleaning = z
  .union([
    z.enum(['trim', 'lowercase', 'uppercase', 'number', 'date', 'url']),
    z.strictObject({
      match: pattern.optional().describe('Keeps the first group of this pattern, or else all that it matches.'),
      remove: text.optional().describe('Takes out this text wherever it stands.'),
      replace: z.tuple([pattern, z.string()]).optional().describe('A pattern, and what takes its place.'),
      split: text.optional().describe('Makes a list, by cutting at this text.'),
      join: z.string().optional().describe('Makes one text of a list, with this between its entries.'),
      number: z.enum(['.', ',']).optional().describe('Reads a number that has this decimal mark.'),
      date: z.enum(['dmy', 'mdy']).optional().describe('Reads a date, with this order for one such as 03/04/2026.'),
    }),
  ])
  .meta({ id: 'cleaning' });

export const PAGE_PARTS = ['url', 'title', 'headline', 'author', 'published', 'language', 'markdown'] as const;

const fullField = z.strictObject({
  select: selector.optional(),
  take: z.enum(['text', 'link', 'picture', 'html', 'markdown']).optional().describe('The default is text.'),
  attribute: text.optional().describe('Takes this attribute.'),
  jsonLd: text.optional().describe('A type and a path in the page’s JSON-LD, as in Product.offers.price.'),
  page: z.enum(PAGE_PARTS).optional().describe('Something of the page itself, found with no selector.'),
  value: constant.optional().describe('The same in every item.'),
  all: z.boolean().optional().describe('A list of every match, in place of the first.'),
  clean: oneOrMore(cleaning).optional(),
  default: constant.optional().describe('Stands in for a value that is missing.'),
  required: z.boolean().optional().describe('Without a value in this field there is no item.'),
});

const linkRule = z.strictObject({
  within: selector.optional().describe('The links, or the parts of the page that hold them.'),
  allow: oneOrMore(pattern).optional().describe('Only URLs that match one of these.'),
  deny: oneOrMore(pattern).optional().describe('No URL that matches one of these.'),
  text: oneOrMore(pattern).optional().describe('Only links whose text matches one of these.'),
  step: stepName.optional().describe('The step that gets the pages. The default is this one.'),
});

const pagination = z.strictObject({
  link: selector.optional().describe('The link to the next page.'),
  parameter: text.optional().describe('The query parameter that numbers the pages.'),
  first: z.int().min(0).optional().describe('Its value when the URL has none. The default is 1.'),
  by: z.int().min(1).optional().describe('How much it rises with each page. The default is 1.'),
  maxPages: z.int().min(1).optional().describe('The most pages of one list.'),
});

const action = z.strictObject({
  click: text.optional(),
  clickUntilGone: text.optional(),
  scroll: z.literal('end').optional(),
  times: z.int().min(1).optional().describe('The most clicks or scrolls.'),
  type: z.string().optional().describe('{secret:NAME} in it stands for a secret.'),
  into: text.optional(),
  press: text.optional(),
  waitFor: text.optional(),
  waitMs: z.int().min(0).optional(),
});

const rendering = z.strictObject({
  waitUntil: z.enum(['domcontentloaded', 'load', 'quiet']).optional(),
  waitFor: text.optional().describe('A CSS selector that must match.'),
  waitMs: z.int().min(0).optional(),
  actions: z.array(action).optional(),
  script: text.optional().describe('JavaScript to run in the page.'),
  screenshot: z.enum(['viewport', 'full', 'none']).optional(),
  har: z.boolean().optional(),
});

const count = z.int().min(0);
const amount = z.union([count, z.strictObject({ min: count.optional(), max: count.optional() })]);
const contract = z.strictObject({
  url: text,
  step: stepName.optional().describe('The default is the first.'),
  items: amount.optional(),
  requests: amount.optional(),
  fields: z.array(text).optional().describe('Every item must have a value in each of these.'),
});

const step = z.strictObject({
  render: z.union([z.boolean(), rendering]).optional().describe('Opens this step’s pages in a browser.'),
  each: selector.optional().describe('Each match is an entry of a list. Without it, the page is the one entry.'),
  fields: z.record(z.string().min(1).max(200), z.union([selector, fullField])).optional(),
  detail: z
    .strictObject({ link: selector, step: stepName })
    .optional()
    .describe('The entry’s own page, and the step that adds its fields to the item.'),
  next: z.union([selector, pagination]).optional().describe('The way to the list’s next page.'),
  links: z.array(linkRule).optional().describe('Links to follow. Each goes to the first rule that it passes.'),
  pictures: z.union([z.boolean(), selector]).optional().describe('The pictures to download: true for all.'),
});

export const spiderSchema = z
  .strictObject({
    $schema: z.string().optional(),
    version: z.literal(1).optional().describe('Of this format.'),
    name: z.string().regex(/^[\w-]{1,64}$/, 'must be up to 64 letters, digits, - and _'),
    description: z.string().optional(),
    startUrls: z.array(text).optional(),
    allowedDomains: z.array(text).optional().describe('Without these, each start URL is kept to its own site.'),
    settings: z.record(z.string(), z.unknown()).optional(),
    uniqueBy: oneOrMore(text).optional().describe('Of the items that agree in these fields, one is kept.'),
    checks: z
      .strictObject({
        minItems: z.int().min(0).optional(),
        minFill: z.record(z.string(), z.number().min(0).max(1)).optional(),
        maxDrop: z.number().min(0).max(1).optional(),
      })
      .optional(),
    contracts: z.array(contract).optional().describe('Sample pages for dragline check.'),
    steps: z.record(stepName, step).describe('What to do with each kind of page. The first gets the start URLs.'),
  })
  .meta({ title: 'A Dragline spider' });

export type SpiderData = z.infer<typeof spiderSchema>;
export type StepData = z.infer<typeof step>;
export type FieldData = z.infer<typeof fullField>;
export type PagePart = (typeof PAGE_PARTS)[number];
export type Cleaning = z.infer<typeof cleaning>;
export type LinkRuleData = z.infer<typeof linkRule>;
export type Pagination = z.infer<typeof pagination>;

/** For editors. Draft 7 is the newest that they all know. */
export function jsonSchema(): object {
  return z.toJSONSchema(spiderSchema, { target: 'draft-7' });
}
