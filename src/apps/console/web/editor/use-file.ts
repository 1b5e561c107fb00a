import { keepPreviousData, useMutation, useQuery, type UseMutationResult } from '@tanstack/react-query';
import { useEffect, useState } from 'react';
import type { Checked } from '../../api/editor/index.ts';
import type { SpiderFile } from '../../api/editor/files.ts';
import { call, fileRoute, queries } from '../api.ts';
import { codeLanguageOf } from './code.tsx';
import { refuseTakenName, versionOnDisk } from './saving.tsx';
import { draftOf, setDraft, useDrafts } from './unsaved.ts';

const TYPING_PAUSE_MS = 250;
/** Checking types takes much more work. */
const CODE_PAUSE_MS = 800;

export interface OpenFile {
  text: string;
  isUnsaved: boolean;
  edit(this: void, text: string): void;
  /** `overwrite` replaces whatever is on disk now. */
  save: UseMutationResult<void, Error, 'overwrite' | void>;
  discard(this: void): void;
}

export function useFile(file: SpiderFile): OpenFile {
  const { path } = file;
  const route = fileRoute(path);
  const draft = useDrafts().get(path);
  const text = draft?.text ?? file.text;

  const save = useMutation({
    async mutationFn(how: 'overwrite' | void) {
      const name = nameIn(text);
      if (name && name !== nameIn(file.text)) await refuseTakenName(name, path);
      const from = how ? await versionOnDisk(path) : (draft ?? file).version;
      const { version } = await call<SpiderFile>('PUT', route, { text, version: from });
      await queries.cancelQueries({ queryKey: [route] });
      queries.setQueryData([route], { path, text, version });
      // Typing may have gone on meanwhile.
      const latest = draftOf(path)?.text ?? text;
      setDraft(path, latest === text ? undefined : { text: latest, version });
    },
  });

  return {
    text,
    isUnsaved: draft !== undefined,
    edit: (typed) =>
      setDraft(path, typed === file.text ? undefined : { text: typed, version: (draft ?? file).version }),
    save,
    discard() {
      setDraft(path, undefined);
      save.reset();
      void queries.invalidateQueries({ queryKey: [route] });
    },
  };
}

/** The spider's name, if it is written plainly where one expects it. */
function nameIn(text: string): string | undefined {
  return /(?:^ {0,2}|^\t|Spider\(\{ *|^\{ *)["']?name["']?: *["'`]?([\w-]+)/m.exec(text)?.[1];
}

/** The text as of the last pause in typing. */
export function useDebounced(text: string, pauseMs = TYPING_PAUSE_MS): string {
  const [debounced, setDebounced] = useState(text);
  useEffect(() => {
    const timer = setTimeout(setDebounced, pauseMs, text);
    return () => clearTimeout(timer);
  }, [text, pauseMs]);
  return debounced;
}

/** The mistakes in a spider's data or types, shortly after each change. */
export function useMistakes(path: string, text: string): Checked['problems'] | undefined {
  const debounced = useDebounced(text, codeLanguageOf(path) === 'typescript' ? CODE_PAUSE_MS : TYPING_PAUSE_MS);
  return useQuery({
    queryKey: ['mistakes', path, debounced],
    queryFn: ({ signal }) => call<Checked>('POST', '/debug/check', { path, text: debounced }, signal),
    placeholderData: keepPreviousData,
    gcTime: 0,
  }).data?.problems;
}
