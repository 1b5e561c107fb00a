// The logic of the console's visual builder, which turns clicks on a page into edits of a data spider's file. Its
// screen is in src/apps/console/web/builder.
import { z } from 'zod';
import { languageOf } from '../../spider/data/entries.ts';
import { parseSpiderText } from '../../spider/data/parse.ts';
import { PAGE_PARTS, type SpiderData, type StepData } from '../../spider/data/schema.ts';
import type { Document } from '../../spider/html/document.ts';
import { isElement, type Node } from '../../spider/html/tree/node.ts';
import { parseSeedUrl } from '../../spider/url/resolve.ts';
import { UsageError } from '../../util/errors.ts';
import { Draft, fieldsOf } from './draft.ts';
import { refuseLostFields, renameField } from './field-names.ts';
import { FIELD_KINDS, freeName, kindOfStep } from './guess.ts';
import { Picker, type ClickResult } from './picking.ts';

const node = z.int().min(0);
const field = z.string();

export const editSchema = z.discriminatedUnion('do', [
  z.object({ do: z.literal('pick'), node, alone: z.boolean().optional() }),
  z.object({ do: z.enum(['next', 'detail']), node }),
  z.object({ do: z.literal('page'), part: z.enum(PAGE_PARTS) }),
  z.object({ do: z.literal('kind'), field, kind: z.enum(FIELD_KINDS) }),
  z.object({ do: z.literal('order'), field, order: z.enum(['dmy', 'mdy']) }),
  z.object({ do: z.enum(['widen', 'remove']), field }),
  z.object({ do: z.literal('rename'), field, name: z.string().trim().min(1).max(200) }),
  z.object({ do: z.literal('select'), field, selector: z.string().trim().min(1) }),
  z.object({ do: z.literal('clear'), part: z.enum(['each', 'next', 'detail']) }),
  z.object({ do: z.enum(['pictures', 'render']), on: z.boolean() }),
  z.object({ do: z.literal('name'), name: z.string().trim() }),
  z.object({ do: z.literal('start'), url: z.string() }),
]);

export type Edit = z.infer<typeof editSchema>;

export interface Edited extends Partial<ClickResult> {
  text: string;
}

export function stepNamed({ steps }: SpiderData, name: string): StepData {
  if (!Object.hasOwn(steps, name)) throw new UsageError(`The spider has no step "${name.slice(0, 100)}".`);
  return steps[name]!;
}

/** A spider's file after one change to a step. `page` is the page on which the user is working. */
export function applyEdit(text: string, step: string, edit: Edit, page?: Document): Edited {
  const draft = new Draft(text);
  const { data } = draft;
  const before = stepNamed(data, step);
  if ('field' in edit && !Object.hasOwn(before.fields ?? {}, edit.field))
    throw new UsageError(`There is no field “${edit.field.slice(0, 200)}”.`);
  const outcome = change(draft, step, edit, page);
  refuseLostFields(data, draft.data);

  // The images to download follow the image fields, unless somebody wrote their own selector.
  const images = imagesOf(draft.data.steps[step]!);
  if (edit.do !== 'pictures' && before.pictures === imagesOf(before) && images !== before.pictures)
    draft.set(['steps', step, 'pictures'], images);
  const [problem] = parseSpiderText(draft.text).problems;
  if (problem) throw new UsageError(`${problem.field.split('.').at(-1)} ${problem.message}`.trim());
  return { text: draft.text, ...outcome };
}

function change(draft: Draft, name: string, edit: Edit, page?: Document): ClickResult | void {
  const step = draft.data.steps[name]!;
  const path = ['steps', name];
  const picker = (): Picker => {
    if (!page?.isHtml) throw new UsageError('This needs a web page to be loaded.');
    return new Picker(draft, name, page);
  };
  const element = (index: number): Node => {
    const found = Number.isInteger(index) && index >= 0 && index < page!.tree.size && page!.tree.nodeAt(index);
    if (!found || !isElement(found)) throw new UsageError(`The page has no element ${index}.`);
    return found;
  };

  switch (edit.do) {
    case 'pick':
      return picker().pick(element(edit.node), edit.alone);
    case 'next':
      picker().markNext(element(edit.node));
      return { said: 'The crawl will go on to the next pages.' };
    case 'detail':
      return picker().markDetail(element(edit.node));
    case 'page': {
      const taken = Object.values(draft.data.steps).flatMap(({ fields = {} }) => Object.keys(fields));
      const added = freeName(edit.part, taken);
      draft.setField(name, added, { page: edit.part });
      return { said: `Added “${added}”.` };
    }
    case 'kind':
      return picker().setKind(edit.field, edit.kind);
    case 'order': {
      const steps = [draft.field(name, edit.field)!.clean ?? []].flat();
      return draft.setCleaning(name, edit.field, steps.map(kindOfStep).indexOf('date'), { date: edit.order });
    }
    case 'widen':
      return picker().widen(edit.field);
    case 'remove':
      return draft.remove([...path, 'fields', edit.field]);
    case 'rename':
      return renameField(draft, edit.field, edit.name);
    case 'select':
      return draft.setField(name, edit.field, { select: edit.selector });
    case 'clear':
      draft.set([...path, edit.part], undefined);
      return edit.part === 'detail' ? leaveStep(draft, step.detail?.step) : undefined;
    case 'pictures':
      if (typeof step.pictures === 'string' && step.pictures !== imagesOf(step)) throw byHand('choice of pictures');
      return draft.set([...path, 'pictures'], edit.on ? imagesOf(step) : undefined);
    case 'render':
      if (!edit.on && typeof step.render === 'object') throw byHand('way to run the JavaScript');
      return draft.set([...path, 'render'], edit.on ? step.render || true : undefined);
    case 'name':
      return draft.set(['name'], edit.name);
    case 'start':
      return draft.data.startUrls
        ? draft.set(['startUrls', 0], parseSeedUrl(edit.url))
        : draft.set(['startUrls'], [parseSeedUrl(edit.url)]);
  }
}

const byHand = (what: string): UsageError =>
  new UsageError(`This step’s ${what} was written by hand, and would be lost. Change it in the editor.`);

function imagesOf(step: StepData): string | true {
  const selectors = fieldsOf(step).flatMap(([, { take, select }]) => (take === 'picture' && select) || []);
  if (selectors.length === 1) return selectors[0]!;
  return (selectors.every((selector) => languageOf(selector) === 'css') && selectors.join(', ')) || true;
}

/** A step that nothing leads to any more is removed only if it holds nothing. */
function leaveStep(draft: Draft, name: string | undefined): ClickResult | void {
  const { steps, contracts = [] } = draft.data;
  const ways = [...Object.values(steps).flatMap(({ detail, links = [] }) => [detail, ...links]), ...contracts];
  const isUsed = name === Object.keys(steps)[0] || ways.some((way) => way?.step === name);
  if (!name || isUsed) return;
  const { render, ...rest } = steps[name]!;
  if (typeof render !== 'object' && Object.keys(rest).length === 0) return draft.set(['steps', name], undefined);
  return { said: `The step “${name}” stays in the file, unused until you mark a detail link again.` };
}
