import { useMutation } from '@tanstack/react-query';
import { MousePointerClick, Rocket, Save } from 'lucide-react';
import { useMemo, useState, type ReactNode } from 'react';
import { Link, useSearchParams } from 'wouter';
import type { SpiderList } from '../../api/crawls/spiders.ts';
import type { SpiderFile } from '../../api/editor/files.ts';
import { call, withQuery } from '../api.ts';
import { StartDialog } from '../crawls/start-dialog.tsx';
import { Screen } from '../ui/screen.tsx';
import { useKeys } from '../use-keys.ts';
import { Code, codeLanguageOf, type CodePosition, type CodeProblem } from './code.tsx';
import { RunResult } from './outcome.tsx';
import { RunForm } from './run-form.tsx';
import { SaveTrouble } from './saving.tsx';
import { useDebugger } from './use-debugger.ts';
import { useFile, useMistakes } from './use-file.ts';

export function EditorWorkbench({ file, aside }: { file: SpiderFile; aside: ReactNode }): ReactNode {
  const { path } = file;
  const [query] = useSearchParams();
  const open = useFile(file);
  const { text, isUnsaved, save } = open;
  const first = {
    url: query.get('url') ?? '',
    callback: query.get('callback') ?? '',
    data: '',
    crawl: query.get('crawl') ?? undefined,
  };
  const debug = useDebugger(path, text, first);
  const mistakes = useMistakes(path, text);
  const [goTo, setGoTo] = useState<CodePosition | undefined>(() => {
    const line = Math.trunc(Number(query.get('line')));
    return line > 0 ? { line } : undefined;
  });
  const starting = useMutation({ mutationFn: () => spiderIn(path) });
  const language = codeLanguageOf(path);

  // Once the text has changed, the line may be another.
  const error = debug.outcome?.text === text ? debug.outcome.report.error : undefined;
  const problems = useMemo(
    () =>
      error?.file === path && error.line && (language === 'typescript' || !mistakes?.length)
        ? [{ ...error, line: error.line }]
        : mistakes,
    [error, path, language, mistakes],
  );

  function saveNow(): void {
    if (isUnsaved && !save.isPending) save.mutate(undefined, { onSuccess: starting.reset });
  }
  useKeys((event) => {
    if (!(event.ctrlKey || event.metaKey) || event.altKey || document.querySelector('dialog[open]')) return;
    if (event.key === 'Enter') debug.run(event.shiftKey);
    else if (event.key.toLowerCase() === 's') saveNow();
    else return;
    event.preventDefault();
  });

  const start = (): void =>
    isUnsaved ? save.mutate(undefined, { onSuccess: () => starting.mutate() }) : starting.mutate();
  const actions = (
    <>
      <span role="status" className={isUnsaved ? 'badge warn' : 'badge good'}>
        {isUnsaved ? 'Unsaved' : 'Saved'}
      </span>
      {isUnsaved && (
        <button type="button" className="quiet" onClick={open.discard}>
          Revert
        </button>
      )}
      <button type="button" aria-keyshortcuts="Control+S" title="Ctrl-S" disabled={!isUnsaved} onClick={saveNow}>
        <Save /> Save
      </button>
      {language !== 'typescript' && !isUnsaved && (
        <Link className="button" href={withQuery('/builder', { file: path })}>
          <MousePointerClick /> Open in the builder
        </Link>
      )}
      <button type="button" disabled={starting.isPending} onClick={start}>
        <Rocket /> {isUnsaved ? 'Save and crawl' : 'Start a crawl'}
      </button>
    </>
  );

  return (
    <Screen title="Editor" aside={aside} actions={actions} fills>
      <SaveTrouble
        error={save.error ?? starting.error}
        onDrop={open.discard}
        onOverwrite={() => save.mutate('overwrite')}
      />
      <div className="editor-panes">
        <section aria-label="Code" className="stack">
          <Code value={text} onChange={open.edit} language={language} problems={problems} goTo={goTo} />
          <Mistakes mistakes={mistakes ?? []} onGoTo={setGoTo} />
        </section>
        <section aria-label="Debugger" className="card stack">
          <RunForm debug={debug} />
          <RunResult debug={debug} path={path} onGoTo={setGoTo} />
        </section>
      </div>
      {starting.data && <StartDialog spider={starting.data} onClose={starting.reset} />}
    </Screen>
  );
}

/** As it is saved, which only loading the file can tell. */
async function spiderIn(path: string): Promise<string> {
  const { entries, broken } = await call<SpiderList>('GET', '/spiders');
  const spider = entries.find(({ file }) => file === path);
  if (spider) return spider.name;
  throw new Error(broken.find(({ file }) => file === path)?.problem ?? `spiders/${path} holds no spider.`);
}

function Mistakes({ mistakes, onGoTo }: { mistakes: CodeProblem[]; onGoTo: (to: CodePosition) => void }): ReactNode {
  if (mistakes.length === 0) return null;
  return (
    <ul className="editor-mistakes" aria-label="Mistakes">
      {mistakes.map(({ line, column, field, message }, index) => (
        <li key={index}>
          <button type="button" className="quiet" onClick={() => onGoTo({ line, column })}>
            <b>Line {line}</b>
            <span>
              {field && <code>{field}</code>} {message}
            </span>
          </button>
        </li>
      ))}
    </ul>
  );
}
