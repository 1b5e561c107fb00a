import type { ReactNode } from 'react';
import { RIGHTS_NAMES } from '../../../../features/copies/web.ts';
import type { Rights } from '../../../../features/images/index.ts';
import { inBytes } from '../../../../util/text/figures.ts';
import type { ImageEntry, UseEntry } from '../../api/images/index.ts';
import type { CrawlTabProps } from '../crawls/overview.tsx';
import { formatTime } from '../format.ts';
import { Empty, Failure } from '../ui/states.tsx';
import { WebLink } from '../ui/web-link.tsx';
import { Gallery } from './gallery.tsx';
import { useImageFilters } from './image-filters.tsx';
import { CursorPager, Looking, PagedList } from './paged-list.tsx';
import { useInnerPages, usePages } from './use-pages.ts';
import { Facts, fileNameOf, pixelsOf } from './values.tsx';

const sizeOf = (image: ImageEntry): string => [pixelsOf(image), inBytes(image.bytes)].filter(Boolean).join(' · ');

export function ImagesTab({ crawl, running }: CrawlTabProps): ReactNode {
  const { query, isFiltered, controls } = useImageFilters();
  const pages = usePages<ImageEntry>(`/crawls/${crawl.id}/pictures`, 60, running, { distinct: true, ...query });
  const empty = isFiltered ? (
    <Empty title="No pictures pass these filters" />
  ) : (
    <Empty title={running ? 'No pictures yet' : 'No pictures'}>
      A crawl stores them if you tick “Download the pictures” when you start it, or if its spider asks for them.
    </Empty>
  );
  return (
    <PagedList pages={pages} noun="pictures" empty={empty} before={controls}>
      {() => (
        <Gallery
          pages={pages}
          describe={(image) => ({ title: fileNameOf(image.url), note: sizeOf(image), kind: image.type })}
          details={(image) => <Details key={image.id} crawl={crawl.id} image={image} />}
        />
      )}
    </PagedList>
  );
}

function Details({ crawl, image }: { crawl: string; image: ImageEntry }): ReactNode {
  const { id, type, sha256, fetchedAt, rights = {}, optOuts } = image;
  const sameBytes = useInnerPages<ImageEntry>(`/crawls/${crawl}/pictures`, 10, sha256);
  const downloads = [image, ...(sameBytes.entries ?? []).filter((other) => other.id !== id)];
  const pagesPath = `/crawls/${crawl}/pictures/${downloads.map((one) => one.id).join()}/pages`;
  const rightsLines = Object.entries(rights).map(([name, text]) => (
    <p key={name}>
      <span className="muted">{RIGHTS_NAMES[name as keyof Rights]}:</span> {text}
    </p>
  ));
  return (
    <Facts
      facts={{
        Address: <Addresses downloads={downloads} hasMore={Boolean(sameBytes.go.next && !sameBytes.looking)} />,
        File: `${type} · ${sizeOf(image)} · fetched ${formatTime(fetchedAt)}`,
        'Shown on': <SourcePages key={pagesPath} path={pagesPath} />,
        'Rights fields': rightsLines.length > 0 && rightsLines,
        'Opt-outs': optOuts?.join(', '),
        'SHA-256': <code>{sha256}</code>,
      }}
    />
  );
}

function Addresses({ downloads, hasMore }: { downloads: ImageEntry[]; hasMore: boolean }): ReactNode {
  return (
    <>
      {downloads.map(({ id, url }) => (
        <p key={id}>
          <WebLink url={url} />
        </p>
      ))}
      {hasMore && <span className="muted">and more</span>}
    </>
  );
}

function SourcePages({ path }: { path: string }): ReactNode {
  const pages = useInnerPages<UseEntry>(path, 10);
  const { entries, error, looking, go } = pages;
  return (
    <div className="stack">
      <div>
        {entries?.map(({ id, page, alt, caption, role }) => (
          <p key={id}>
            <WebLink url={page} /> <span className="muted">{[role, caption ?? alt].filter(Boolean).join(' · ')}</span>
          </p>
        ))}
        {!entries && !error && <span className="muted">Looking…</span>}
        {entries?.length === 0 && !looking && !go.first && 'No page. It was asked for by its own address.'}
      </div>
      <Failure error={error} onRetry={pages.retry} />
      <Looking pages={pages} />
      {!looking && (go.first ?? go.next) && <CursorPager pages={pages} />}
    </div>
  );
}
