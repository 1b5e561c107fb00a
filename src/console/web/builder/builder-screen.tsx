import { useQuery } from '@tanstack/react-query';
import { useState, type ReactNode } from 'react';
import { Link, useSearchParams } from 'wouter';
import type { DraftAnswer } from '../../api/builder.ts';
import type { SpiderFile } from '../../api/editor/files.ts';
import { call, fileRoute, withQuery } from '../api.ts';
import { Screen } from '../ui/screen.tsx';
import { Failure, Loading } from '../ui/states.tsx';
import './builder.css';
import { unsavedWork, type Work } from './use-draft.ts';
import { Welcome } from './welcome.tsx';
import { Workbench } from './workbench.tsx';

export default function BuilderScreen(): ReactNode {
  const file = useSearchParams()[0]
    .get('file')
    ?.replace(/^spiders\//, '');
  return file ? <SavedSpider key={file} file={file} /> : <NewSpider />;
}

function NewSpider(): ReactNode {
  const [work, setWork] = useState(unsavedWork.get(''));
  if (!work) return <Welcome onBegin={(draft) => setWork({ history: [draft] })} />;
  return <Workbench place="" work={work} onClose={() => setWork(undefined)} />;
}

function SavedSpider({ file }: { file: string }): ReactNode {
  const [, setParameters] = useSearchParams();
  const opened = useQuery({
    queryKey: ['builder file', file],
    queryFn: () => unsavedWork.get(file) ?? open(file),
    staleTime: 'static',
    gcTime: 0,
  });
  if (opened.data) return <Workbench place={file} work={opened.data} onClose={() => setParameters({})} />;
  return (
    <Screen title="Builder">
      <Failure error={opened.error} onRetry={opened.refetch} />
      {opened.error ? <Link href={withQuery('/editor', { file })}>Open {file} in the editor</Link> : <Loading />}
    </Screen>
  );
}

async function open(file: string): Promise<Work> {
  if (!/\.(ya?ml|json)$/i.test(file)) throw new Error(`${file} is code. The builder works on YAML and JSON spiders.`);
  const saved = await call<SpiderFile>('GET', fileRoute(file));
  return { saved, history: [await call<DraftAnswer>('POST', '/builder/drafts', { text: saved.text })] };
}
