import { useRef, useState } from 'react';
import type { Edit } from '../../../builder/edits.ts';
import type { DraftAnswer } from '../../api/builder.ts';
import type { FileList, SpiderFile } from '../../api/editor/files.ts';
import { call, fileRoute, queries } from '../api.ts';

export interface Work {
  /** The newest is last, and the others are there for undoing. */
  history: DraftAnswer[];
  saved?: SpiderFile;
}

export interface Drafting {
  draft: DraftAnswer;
  saved?: SpiderFile;
  isSaved: boolean;
  canUndo: boolean;
  isBusy: boolean;
  error?: Error;
  /** Gives nothing if it was refused. With `instead`, it takes the place of the last edit. */
  edit(
    this: void,
    step: string,
    edit: Edit,
    how?: { preview?: string; instead?: boolean },
  ): Promise<DraftAnswer | undefined>;
  undo(this: void): void;
  forgetError(this: void): void;
  save(this: void): Promise<SpiderFile | undefined>;
}

const MAX_HISTORY = 200;

/** By the file that it was opened from. It outlives the screen, so that a look at another loses nothing. */
export const unsavedWork = new Map<string, Work>();
addEventListener('beforeunload', (event) => unsavedWork.size > 0 && event.preventDefault());

export function useDraft(place: string, first: Work): Drafting {
  const [work, setWork] = useState(first);
  const [error, setError] = useState<Error>();
  const [waiting, setWaiting] = useState(0);
  const latest = useRef({ work, turn: Promise.resolve<unknown>(undefined) });

  /** Quick clicks take turns, so that each builds on the one before. */
  function inTurn<Result>(act: (now: Work) => Promise<[Work, Result]>): Promise<Result | undefined> {
    setWaiting((count) => count + 1);
    const done = latest.current.turn.then(async () => {
      try {
        const [next, result] = await act(latest.current.work);
        setWork((latest.current.work = next));
        setError(undefined);
        if (next.history.at(-1)!.text === next.saved?.text) unsavedWork.delete(place);
        else unsavedWork.set(place, next);
        return result;
      } catch (cause) {
        setError(cause as Error);
        return undefined;
      } finally {
        setWaiting((count) => count - 1);
      }
    });
    return (latest.current.turn = done);
  }

  const draft = work.history.at(-1)!;
  const undone = ({ history }: Work): DraftAnswer[] => history.slice(0, Math.max(1, history.length - 1));
  return {
    draft,
    error,
    saved: work.saved,
    isSaved: draft.text === work.saved?.text,
    canUndo: work.history.length > 1,
    isBusy: waiting > 0,
    edit: (step, edit, { preview, instead } = {}) =>
      inTurn(async (now) => {
        const history = instead ? undone(now) : now.history;
        const { text } = history.at(-1)!;
        const next = await call<DraftAnswer>('POST', '/builder/edits', { text, step, edit, preview });
        return [
          next.text === text ? { ...now, history } : { ...now, history: [...history.slice(-MAX_HISTORY), next] },
          next,
        ];
      }),
    forgetError: () => setError(undefined),
    undo: () => void inTurn(async (now) => [{ ...now, history: undone(now) }, undefined]),
    save: () =>
      inTurn(async (now) => {
        const saved = await write(now);
        return [{ ...now, saved }, saved];
      }),
  };
}

async function write({ history, saved }: Work): Promise<SpiderFile> {
  const { text, outline } = history.at(-1)!;
  if (text === saved?.text) return saved;
  const path = saved?.path ?? `${outline.name}.yaml`;
  const others = saved ? [] : (await call<FileList>('GET', '/files')).entries;
  const namesake = others.find((other) => other.path.replace(/\.\w+$/, '') === outline.name);
  if (namesake) throw new Error(`There is a spider ${namesake.path} already. Give this one another name.`);
  const { version } = await call<SpiderFile>('PUT', fileRoute(path), { text, version: saved?.version });
  void queries.invalidateQueries();
  return { path, text, version };
}
