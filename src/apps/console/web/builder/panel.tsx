import { Maximize2, Plus, Trash2, X, type LucideIcon } from 'lucide-react';
import { useState, type ComponentProps, type ReactNode } from 'react';
import type { Edit } from '../../../../devtools/builder/edits.ts';
import type { FieldKind } from '../../../../devtools/builder/guess.ts';
import type { StepOutline } from '../../../../devtools/builder/outline.ts';
import type { StepPreview } from '../../../../devtools/builder/preview.ts';
import type { PagePart } from '../../../../spider/data/schema.ts';
import { counted } from '../../../../util/text/figures.ts';
import { Checkbox, Field, Options } from '../ui/field.tsx';
import { colourOf } from './page-dom.ts';

const KINDS: Record<FieldKind, string> = {
  text: 'Text',
  number: 'Number',
  date: 'Date',
  link: 'Link',
  picture: 'Picture',
};

const PAGE_PARTS: [PagePart, string][] = [
  ['headline', 'Headline'],
  ['author', 'Author'],
  ['published', 'Date'],
  ['language', 'Language'],
  ['markdown', 'Main text'],
  ['url', 'Address'],
];

interface PanelProps {
  name: string;
  step: StepOutline;
  reading?: StepPreview;
  onEdit: (edit: Edit) => void;
}

export function Panel({ name, step, reading, onEdit }: PanelProps): ReactNode {
  const entries = reading?.entries;
  const parts = [
    {
      part: 'each',
      title: 'List',
      isSet: step.each,
      state: entries === undefined ? '…' : `${counted(entries, 'entry', 'entries')} here`,
    },
    { part: 'next', title: 'Next page', isSet: step.hasNext, state: reading?.nextUrl ? 'Followed' : 'None from here' },
    { part: 'detail', title: 'Detail link', isSet: step.detailStep, state: `Leads to “${step.detailStep}”` },
  ] as const;
  // They would be the same in every entry of a list.
  const offered = step.each ? [] : PAGE_PARTS.filter(([part]) => !step.fields.some(({ page }) => page === part));
  return (
    <aside className="card stack builder-panel" aria-label="The spider">
      <Field label="Spider’s name">
        <Typed value={name} onCommit={(typed) => onEdit({ do: 'name', name: typed })} />
      </Field>
      <h2>Fields</h2>
      {step.fields.length === 0 && <p className="muted">None yet. Each thing that you click becomes a column.</p>}
      {step.fields.map(({ name: field, kind, selector, order }, at) => (
        <div key={at} className="builder-field" style={{ borderColor: colourOf(at) }} role="group" aria-label={field}>
          <Typed aria-label="Name" value={field} onCommit={(typed) => onEdit({ do: 'rename', field, name: typed })} />
          <select
            aria-label="Kind"
            value={kind}
            disabled={!selector}
            onChange={({ target }) => onEdit({ do: 'kind', field, kind: target.value as FieldKind })}
          >
            <Options titles={KINDS} />
          </select>
          <IconButton
            Icon={Maximize2}
            label="Widen to the element around it"
            disabled={!selector}
            onClick={() => onEdit({ do: 'widen', field })}
          />
          <IconButton Icon={Trash2} label="Remove" onClick={() => onEdit({ do: 'remove', field })} />
          {selector && (
            <>
              <Typed
                aria-label="Selector"
                className="mono"
                value={selector}
                onCommit={(typed) => onEdit({ do: 'select', field, selector: typed })}
              />
              <Fill found={reading?.filled[field]} entries={entries} />
            </>
          )}
          {order && (
            <select
              aria-label="Order of day and month"
              className="builder-order"
              value={order}
              onChange={({ target }) => onEdit({ do: 'order', field, order: target.value as typeof order })}
            >
              <option value="dmy">Day first, as in 31/12/2026</option>
              <option value="mdy">Month first, as in 12/31/2026</option>
            </select>
          )}
        </div>
      ))}
      {offered.length > 0 && (
        <div className="builder-offers" role="group" aria-label="Fields that need no click on the page">
          {offered.map(([part, title]) => (
            <button
              key={part}
              aria-label={`Add the page’s ${title.toLowerCase()}`}
              onClick={() => onEdit({ do: 'page', part })}
            >
              <Plus /> {title}
            </button>
          ))}
        </div>
      )}
      <h2>This kind of page</h2>
      {parts.map(({ part, title, isSet, state }) => (
        <div key={part} className="builder-part">
          <span>{title}</span>
          <span className={isSet ? undefined : 'muted'}>{isSet ? state : 'Not marked'}</span>
          {isSet && (
            <IconButton
              Icon={X}
              label={`Take away the ${title.toLowerCase()}`}
              onClick={() => onEdit({ do: 'clear', part })}
            />
          )}
        </div>
      ))}
      <Checkbox
        label="Download the pictures"
        isOn={step.downloadsPictures}
        onChange={(on) => onEdit({ do: 'pictures', on })}
      />
      <Checkbox label="Run the page’s JavaScript" isOn={step.renders} onChange={(on) => onEdit({ do: 'render', on })} />
    </aside>
  );
}

function Fill({ found, entries = 0 }: { found?: number; entries?: number }): ReactNode {
  if (found === undefined) return null;
  const words = found === 0 ? 'no value' : found < entries ? `${found} of ${entries}` : `${found} found`;
  return <small className={found < entries ? 'builder-short' : undefined}>{words}</small>;
}

type IconButtonProps = ComponentProps<'button'> & { Icon: LucideIcon; label: string };

function IconButton({ Icon, label, ...rest }: IconButtonProps): ReactNode {
  return (
    <button className="quiet builder-icon" aria-label={label} title={label} {...rest}>
      <Icon />
    </button>
  );
}

type TypedProps = ComponentProps<'input'> & { value: string; onCommit: (typed: string) => void };

/** Takes effect on Enter, or when it is left. It then shows what the spider holds, which a refusal leaves as it was. */
function Typed({ value, onCommit, ...rest }: TypedProps): ReactNode {
  const [typed, setTyped] = useState<string>();
  function commit(): void {
    if (typed?.trim() && typed.trim() !== value) onCommit(typed);
    setTyped(undefined);
  }
  return (
    <input
      {...rest}
      spellCheck={false}
      value={typed ?? value}
      onChange={({ target }) => setTyped(target.value)}
      onBlur={commit}
      onKeyDown={({ key }) => (key === 'Enter' ? commit() : key === 'Escape' && setTyped(undefined))}
    />
  );
}
