import { isAlias, isCollection, isMap, isScalar, parseDocument, stringify, type Document } from 'yaml';
import { builtInSpider } from '../builtin/index.ts';
import { parseSpiderText } from '../data-spider/parse.ts';
import type { FieldData, SpiderData, StepData } from '../data-spider/schema.ts';
import { UsageError } from '../errors.ts';
import { parseSeedUrl } from '../spider/url.ts';

const LAYOUT = { lineWidth: 0, singleQuote: true };

export function checkedSpider(text: string): SpiderData {
  const { data, problems } = parseSpiderText(text);
  if (data) return data;
  const { line, field, message } = problems[0]!;
  throw new UsageError(`Line ${line}: ${field && `${field} `}${message}`);
}

/** A spider that reads nothing yet, named after its site. */
export function blankSpider(typedUrl: string): string {
  const url = parseSeedUrl(typedUrl);
  const site = /^(?:www\.)?([a-z][\w-]{0,40})/.exec(new URL(url).hostname)?.[1] ?? 'my-site';
  return stringify({ name: builtInSpider(site) ? `my-${site}` : site, startUrls: [url], steps: { page: {} } }, LAYOUT);
}

export function fieldsOf({ fields = {} }: StepData): [name: string, field: FieldData][] {
  return Object.entries(fields).map(([name, field]) => [name, typeof field === 'string' ? { select: field } : field]);
}

/** A spider's file, changed in place so that its comments and all else in it stay. */
export class Draft {
  readonly #document: Document;
  readonly #isJson: boolean;

  constructor(text: string) {
    checkedSpider(text);
    const plain = text.replace(/^\uFEFF/, '').replaceAll(/\r\n?/g, '\n');
    this.#isJson = plain.trimStart().startsWith('{');
    this.#document = parseDocument(
      plain.replaceAll(/^[ \u00A0-]+|:\u00A0/gm, (space) => space.replaceAll('\u00A0', ' ')),
    );
  }

  get data(): SpiderData {
    return this.#document.toJS() as SpiderData;
  }

  get text(): string {
    return this.#isJson ? `${JSON.stringify(this.data, undefined, 2)}\n` : this.#document.toString(LAYOUT);
  }

  /** Undefined takes the name out. */
  set(path: (string | number)[], value: unknown): void {
    const document = this.#document;
    this.#open(path.slice(0, -1));
    if (value === undefined) return document.hasIn(path) ? void document.deleteIn(path) : undefined;
    if (typeof value !== 'object') return document.setIn(path, value);
    const node = document.createNode(value, { flow: Object.keys(value!).length > 0 });
    const old = document.getIn(path, true);
    if (isScalar(old) || isCollection(old)) node.comment = old.comment;
    document.setIn(path, node);
  }

  /** Changes only what is given, and writes a field that has no more than a selector in the short way. */
  setField(step: string, name: string, changes: FieldData): void {
    const path = ['steps', step, 'fields', name];
    const old = fieldsOf(this.data.steps[step]!).find(([known]) => known === name)?.[1];
    const given = Object.entries({ ...old, ...changes }).filter(([, value]) => value !== undefined);
    const field: FieldData = Object.fromEntries(given);
    if (given.length === 1 && field.select && !isMap(this.#document.getIn(path))) return this.set(path, field.select);
    if (!isMap(this.#document.getIn(path))) return this.set(path, field);
    for (const [key, value] of Object.entries(changes)) this.set([...path, key], value);
  }

  rename(path: string[], name: string): void {
    this.#open(path.slice(0, -1));
    const holder = this.#document.getIn(path.slice(0, -1));
    const keys = isMap(holder) ? holder.items.map(({ key }) => key) : [];
    const key = keys.find((one) => isScalar(one) && String(one.value) === path.at(-1));
    if (isScalar(key)) key.value = name;
  }

  /** Puts a name that was added last before the others in its set, where a reader expects it. */
  putFirst(path: string[]): void {
    const holder = this.#document.getIn(path.slice(0, -1));
    if (isMap(holder) && String(holder.items.at(-1)?.key) === path.at(-1)) holder.items.unshift(holder.items.pop()!);
  }

  /** Makes the sets along a path ready to be written in. */
  #open(path: (string | number)[]): void {
    for (let length = 1; length <= path.length; length++) {
      const node = this.#document.getIn(path.slice(0, length), true);
      if (isAlias(node))
        throw new UsageError(`This part is shared by way of *${node.source}. Change it in the editor.`);
      if (isMap(node) && node.items.length === 0) node.flow = false;
    }
  }
}
