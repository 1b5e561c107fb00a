import type { FieldData, PagePart, SpiderData } from '../../spider/data/schema.ts';
import { fieldsOf } from './draft.ts';
import { fieldKindOf, type FieldKind } from './guess.ts';

/** The parts of a spider that the builder shows. */
export interface BuilderOutline {
  name: string;
  startUrl?: string;
  steps: StepOutline[];
}

export interface StepOutline {
  name: string;
  each?: string;
  /** One without a selector comes from elsewhere, such as JSON-LD. */
  fields: { name: string; kind: FieldKind; selector?: string; page?: PagePart; order?: 'dmy' | 'mdy' }[];
  hasNext: boolean;
  detailStep?: string;
  downloadsPictures: boolean;
  renders: boolean;
}

function orderOf({ clean = [] }: FieldData): 'dmy' | 'mdy' | undefined {
  return [clean].flat().flatMap((step) => (typeof step === 'object' && step.date) || [])[0];
}

export function builderOutlineOf({ name, startUrls, steps, settings }: SpiderData): BuilderOutline {
  return {
    name,
    startUrl: startUrls?.[0],
    steps: Object.entries(steps).map(([stepName, step]) => ({
      name: stepName,
      each: step.each,
      fields: fieldsOf(step).map(([known, field]) => ({
        name: known,
        kind: fieldKindOf(field),
        selector: field.select,
        page: field.page,
        order: orderOf(field),
      })),
      hasNext: step.next !== undefined,
      detailStep: step.detail?.step,
      downloadsPictures: Boolean(step.pictures),
      renders: Boolean(step.render ?? settings?.render === true),
    })),
  };
}
