import { X } from 'lucide-react';
import { useState, type ReactNode } from 'react';
import type { SettingView } from '../../api/crawls/spiders.ts';
import { Checkbox, Field } from '../ui/field.tsx';

/** As they would be typed after -s. */
export type Typed = Record<string, string>;

interface Props {
  settings: SettingView[];
  typed: Typed;
  /** Downloading the pictures also means looking for copies. */
  findsCopies: boolean;
  /** The built-in spider, which can take each page's content. */
  isSite: boolean;
  onChange: (typed: Typed) => void;
}

const TICKED = { downloadImages: 'Download the pictures', warc: 'Keep snapshots of the pages' };
const TICKED_FOR_SITE = { content: 'Take the text, author and date', ...TICKED };

export function shownValue(value: unknown): string {
  if (Array.isArray(value)) return value.join(', ');
  return value === null ? '' : typeof value === 'string' ? value : JSON.stringify(value);
}

/** Those that most people want are always shown, and any other can be added. */
export function SettingsFields({ settings, typed, findsCopies, isSite, onChange }: Props): ReactNode {
  const named = (name: string): SettingView => settings.find((setting) => setting.name === name)!;
  const set = (name: string, text: string): void => onChange({ ...typed, [name]: text });
  const ticked = isSite ? TICKED_FOR_SITE : TICKED;
  const alwaysShown = new Set(['maxPages', ...Object.keys(ticked)]);
  const added = Object.keys(typed).filter((name) => !alwaysShown.has(name));
  const offered = settings.filter(({ name }) => !(name in typed) && !alwaysShown.has(name));

  function input({ name, value, expects, description }: SettingView): ReactNode {
    const choices = expects === 'true or false' ? ['true', 'false'] : /^one of (.*)/.exec(expects)?.[1]!.split(', ');
    const shared = {
      value: typed[name],
      autoFocus: typed[name] === '',
      onChange: (event: { target: { value: string } }) => set(name, event.target.value),
    };
    return (
      <Field label={name} hint={`${description.replaceAll('`', '')}${choices ? '' : ` Give ${expects}.`}`}>
        {choices ? (
          <select {...shared}>
            <option value="">As it is ({shownValue(value)})</option>
            {choices.map((choice) => (
              <option key={choice}>{choice}</option>
            ))}
          </select>
        ) : (
          <input {...shared} placeholder={shownValue(value)} spellCheck={false} />
        )}
      </Field>
    );
  }

  return (
    <>
      <div className="crawl-pair">
        <Field label="Stop after this many pages">
          <input
            inputMode="numeric"
            value={typed.maxPages ?? ''}
            placeholder={(named('maxPages').value as number).toLocaleString('en')}
            onChange={(event) => set('maxPages', event.target.value)}
          />
        </Field>
        <div className="crawl-checks">
          {Object.entries(ticked).map(([name, label]) => (
            <Checkbox
              key={name}
              label={findsCopies && name === 'downloadImages' ? `${label}, and look for copies` : label}
              isOn={(typed[name] || shownValue(named(name).value)) !== 'false'}
              onChange={(isOn) => set(name, isOn === (named(name).value !== false) ? '' : String(isOn))}
            />
          ))}
        </div>
      </div>
      {added.map((name) => (
        <div key={name} className="crawl-setting">
          {input(named(name))}
          <button
            type="button"
            className="quiet"
            aria-label={`Leave ${name} as it is`}
            onClick={() => onChange(Object.fromEntries(Object.entries(typed).filter(([other]) => other !== name)))}
          >
            <X />
          </button>
        </div>
      ))}
      <SettingPicker offered={offered} onPick={(name) => set(name, '')} />
    </>
  );
}

/** With a button of its own, since arrow keys change a closed list at every press. */
function SettingPicker({ offered, onPick }: { offered: SettingView[]; onPick: (name: string) => void }): ReactNode {
  const [name, setName] = useState('');
  return (
    <div className="crawl-setting">
      <Field label="Other settings" hint={offered.find((one) => one.name === name)?.description.replaceAll('`', '')}>
        <select value={name} onChange={(event) => setName(event.target.value)}>
          <option value="">Choose one…</option>
          {[...new Set(offered.map(({ group }) => group))].map((group) => (
            <optgroup key={group} label={group}>
              {offered.map((one) => one.group === group && <option key={one.name}>{one.name}</option>)}
            </optgroup>
          ))}
        </select>
      </Field>
      <button type="button" disabled={!name} onClick={() => (onPick(name), setName(''))}>
        Change it
      </button>
    </div>
  );
}
