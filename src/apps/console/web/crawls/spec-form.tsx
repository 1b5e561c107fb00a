import { keepPreviousData, useMutation } from '@tanstack/react-query';
import { LoaderCircle } from 'lucide-react';
import { useEffect, useMemo, useRef, useState, type ReactNode } from 'react';
import { counted } from '../../../../util/text/figures.ts';
import type { SpecBody } from '../../api/crawls/spec.ts';
import type { SettingView, SpiderView } from '../../api/crawls/spiders.ts';
import type { Forecast } from '../../api/crawls/start.ts';
import { base64Of, call, useAction, useApi, withQuery } from '../api.ts';
import { DialogFoot } from '../ui/dialog.tsx';
import { Field, Form } from '../ui/field.tsx';
import { Failure, Loading } from '../ui/states.tsx';
import { BadLinesNotice } from './parts.tsx';
import { SettingsFields, type Typed } from './settings-fields.tsx';
import './crawls.css';

/** What stands in the fields. */
export interface CrawlFields {
  list: string;
  args: Typed;
  settings: Typed;
}

interface SpecFormProps {
  spider: string;
  verb: string;
  submit: (spec: SpecBody, form: FormData, draft: CrawlFields) => Promise<unknown>;
  onClose: () => void;
  /** For changing a schedule that exists. `unlisted` counts its addresses, if they are not in `list`. */
  initial?: CrawlFields & { unlisted?: number | undefined };
  /** It asks for sites, and folds the settings away. */
  isWatch?: boolean;
  /** Further fields. */
  children?: (forecast: Forecast | undefined) => ReactNode;
}

/** In base64 it must fit a call's body. */
const MAX_FILE_BYTES = 14_000_000;
const TYPING_MS = 500;

const filled = (typed: Typed): Typed => Object.fromEntries(Object.entries(typed).filter(([, text]) => text.trim()));

/** Seeds, arguments and settings, for a crawl or a schedule. What is typed stays when the spider changes. */
export function SpecForm({ spider, verb, submit, onClose, initial, isWatch, children }: SpecFormProps): ReactNode {
  const fresh = { gcTime: 0, refetchOnWindowFocus: false, placeholderData: keepPreviousData };
  const spiderQuery = useApi<SpiderView>(`/spiders/${encodeURIComponent(spider)}`, fresh);
  const settingsQuery = useApi<{ entries: SettingView[] }>(withQuery('/settings', { spider }), fresh);
  const [view, settings] = [useLast(spiderQuery.data), useLast(settingsQuery.data?.entries)];
  const loadError = spiderQuery.error ?? settingsQuery.error;

  const [list, setList] = useState(initial?.list ?? '');
  const [args, setArgs] = useState<Typed>(initial?.args ?? {});
  const [chosen, setChosen] = useState<Typed>(initial?.settings ?? {});
  const looksByDefault = !initial && (isWatch ?? view?.findsCopies);
  const typed = useMemo(
    () => (looksByDefault ? { downloadImages: 'true', ...chosen } : chosen),
    [looksByDefault, chosen],
  );
  const upload = useMutation({ mutationFn: readSeedFile });
  const filePicker = useRef<HTMLInputElement>(null);
  const spec = useMemo(() => {
    // A stored value is shown with its passwords hidden, and so cannot be sent back.
    const isNew = ([name, text]: [string, string]): boolean => name === 'maxPages' || text !== initial?.settings[name];
    return {
      spider,
      seeds: list.split('\n'),
      seedFile: upload.data,
      args: filled(Object.fromEntries(Object.keys(view?.args ?? {}).map((name) => [name, args[name] ?? '']))),
      settings: filled(Object.fromEntries(Object.entries(typed).filter(isNew))),
    };
  }, [spider, view, list, upload.data, args, typed]);

  const forecasting = useMutation({ mutationFn: (body: SpecBody) => call<Forecast>('POST', '/forecasts', body) });
  const { mutate: askForForecast } = forecasting;
  const [forecast, setForecast] = useState<Forecast>();
  useEffect(() => {
    const timer = setTimeout(() => askForForecast(spec, { onSettled: setForecast }), TYPING_MS);
    return () => clearTimeout(timer);
  }, [spec, askForForecast]);

  const sending = useAction(async (form: FormData) => {
    const latest = await call<Forecast>('POST', '/forecasts', spec);
    setForecast(latest);
    // Whoever was quicker than the forecast sees what it has to say before anything starts.
    const gist = (one?: Forecast): string => JSON.stringify([one?.badLines.first ?? [], one?.warnings ?? []]);
    if (gist(latest) === gist(forecast)) await submit(spec, form, { list, args, settings: typed });
  });
  const { reset } = sending;
  useEffect(() => reset(), [spec, reset]);

  /** The default must not follow the user to another spider. */
  function withoutDefault({ downloadImages, ...others }: Typed): Typed {
    const isOwn =
      downloadImages !== undefined && (downloadImages !== typed.downloadImages || 'downloadImages' in chosen);
    return isOwn ? { ...others, downloadImages } : others;
  }

  if (!view || !settings) return loadError ? <Failure error={loadError} /> : <Loading />;
  const hasSeeds = upload.data !== undefined || list.trim() !== '';
  const isReading =
    upload.isPending ||
    (hasSeeds &&
      (sending.isPending || forecasting.isPending || (upload.data && forecasting.variables?.seedFile !== upload.data)));

  const settingsFields = (
    <SettingsFields
      settings={settings}
      typed={typed}
      findsCopies={view.findsCopies}
      isSite={view.name === 'site' && view.kind === 'built-in'}
      onChange={(changed) => setChosen(withoutDefault(changed))}
    />
  );

  return (
    <Form className="stack" onSubmit={sending.mutate}>
      <Field
        label={isWatch ? 'Sites to watch' : 'Addresses to start from'}
        hint={
          initial?.unlisted
            ? `Leave this empty to keep its ${counted(initial.unlisted, 'address', 'addresses')}. Others take their place.`
            : view.needsSeeds
              ? 'One on each line. You can paste a column from a spreadsheet.'
              : 'One on each line. Leave this empty for the spider’s own.'
        }
      >
        <textarea
          className="mono"
          rows={view.needsSeeds ? 6 : 3}
          value={list}
          placeholder={
            initial?.unlisted
              ? ''
              : view.needsSeeds
                ? 'example.com\nhttps://example.org/gallery/'
                : view.startUrls.join('\n')
          }
          required={view.needsSeeds && !upload.data && !initial?.unlisted && typed.standing !== 'true'}
          spellCheck={false}
          ref={focusOnce}
          onChange={(event) => setList(event.target.value)}
        />
      </Field>
      <div className="crawl-setting">
        <Field label="Or a file of them" hint="An Excel workbook, text, CSV, TSV or JSON.">
          <input
            ref={filePicker}
            type="file"
            className="crawl-file"
            onChange={(event) => upload.mutate(event.target.files?.[0])}
          />
        </Field>
        {upload.variables && (
          <button type="button" onClick={() => ((filePicker.current!.value = ''), upload.reset())}>
            Remove the file
          </button>
        )}
      </div>
      {forecast && <ForecastNotes forecast={forecast} />}
      {Object.entries(view.args).map(([name, { required, description, default: fallback }]) => (
        <Field key={name} label={name} hint={description}>
          <input
            value={args[name] ?? ''}
            placeholder={fallback}
            required={required && fallback === undefined}
            onChange={(event) => setArgs({ ...args, [name]: event.target.value })}
          />
        </Field>
      ))}
      {isWatch ? (
        <details>
          <summary className="crawl-summary">More settings</summary>
          <div className="stack crawl-more">{settingsFields}</div>
        </details>
      ) : (
        settingsFields
      )}
      {children?.(forecast)}
      <DialogFoot
        error={loadError ?? upload.error ?? sending.error ?? forecasting.error}
        onCancel={onClose}
        status={
          isReading && (
            <>
              <LoaderCircle className="spin" /> Reading…
            </>
          )
        }
      >
        <button className="primary" disabled={sending.isPending || upload.isPending || upload.isError}>
          {verb}
        </button>
      </DialogFoot>
    </Form>
  );
}

/** The latest value that was not undefined. */
function useLast<Value>(value: Value | undefined): Value | undefined {
  const [last, setLast] = useState(value);
  if (value !== undefined && value !== last) setLast(value);
  return value ?? last;
}

/** Unless the user is choosing the spider, in the same dialog. */
function focusOnce(element: HTMLElement | null): void {
  if (!(document.activeElement instanceof HTMLSelectElement)) element?.focus();
}

function ForecastNotes({ forecast: { seeds, badLines, headings, warnings } }: { forecast: Forecast }): ReactNode {
  if (seeds === null && warnings.length === 0) return null;
  return (
    <div className="stack" role="status">
      {seeds !== null && <p className="notice info">It will start from {counted(seeds, 'address', 'addresses')}.</p>}
      {headings.length > 0 && (
        <div className="notice info crawl-scroll" tabIndex={0}>
          <span>{headings.join('\n')}</span>
        </div>
      )}
      <BadLinesNotice lines={badLines} fate="will be left out" />
      {warnings.map((warning) => (
        <p key={warning} className="notice warn">
          <span>{warning}</span>
        </p>
      ))}
    </div>
  );
}

/** Its bytes go as they are, since the server knows more encodings than the page. */
async function readSeedFile(file: File | undefined): Promise<SpecBody['seedFile']> {
  if (!file) return undefined;
  if (file.size > MAX_FILE_BYTES) {
    throw new Error(`${file.name} is over ${MAX_FILE_BYTES / 1e6} MB. Compress it with gzip, or split it.`);
  }
  return { name: file.name, base64: await base64Of(file) };
}
