import { CircleAlert, Hourglass } from 'lucide-react';
import { useEffect, type ComponentType, type ReactNode } from 'react';
import { Link, Redirect } from 'wouter';
import { total } from '../../../../util/counts.ts';
import { counted, formatCount } from '../../../../util/text/figures.ts';
import type { CrawlDetails } from '../../api/crawls/control.ts';
import { isGone, queries, useApi, withQuery } from '../api.ts';
import { ImagesTab } from '../results/images-tab.tsx';
import { ItemsTab } from '../results/items-tab.tsx';
import { PagesTab } from '../results/pages-tab.tsx';
import { ScreenLink } from '../team/viewer.tsx';
import { LinkTabs, Screen } from '../ui/screen.tsx';
import { Empty, Loaded } from '../ui/states.tsx';
import { CrawlActions } from './crawl-actions.tsx';
import { FailuresTab } from './failures.tsx';
import { HostsTab } from './hosts.tsx';
import { LogTab, RequestsTab, SettingsTab } from './listings.tsx';
import { LookUpTab } from './look-up.tsx';
import { Overview, type CrawlTabProps } from './overview.tsx';
import { StateBadge } from './parts.tsx';

interface Tab {
  title: string;
  count?: (crawl: CrawlDetails) => number;
  View: ComponentType<CrawlTabProps>;
}

const TABS: Record<string, Tab> = {
  '': { title: 'Overview', View: Overview },
  items: { title: 'Items', View: ItemsTab },
  pictures: { title: 'Pictures', View: ImagesTab },
  pages: { title: 'Pages', View: PagesTab },
  hosts: { title: 'Hosts', View: HostsTab },
  requests: { title: 'Requests', View: RequestsTab },
  failures: { title: 'Failures', count: ({ failed }) => total(failed), View: FailuresTab },
  'look-up': { title: 'Look up', View: LookUpTab },
  log: { title: 'Log', View: LogTab },
  settings: { title: 'Settings', View: SettingsTab },
};

/** In place of the advice that names commands. */
const STALLS: Record<string, string> = {
  paused: 'It is paused. Nothing is fetched until you resume it.',
  'awaiting-seeds': 'It is waiting for addresses. Start its spider again to add some.',
  'no-worker': 'It is waiting for a worker to take it up.',
};

export function CrawlScreen({ id, tab }: { id: string; tab: string }): ReactNode {
  const query = useApi<CrawlDetails>(`/crawls/${encodeURIComponent(id)}`, {
    refetchInterval: ({ state: { data, error } }) =>
      !isGone(error) && (data?.state === 'finished' && !data.finishing ? 10_000 : 1000),
  });
  const { data } = query;
  const View = Object.hasOwn(TABS, tab) && TABS[tab]!.View;
  const finishedAt = data?.finishedAt;
  // The tabs stop asking when it ends, and must not be left one step short.
  useEffect(() => {
    if (finishedAt)
      void queries.invalidateQueries({ predicate: ({ queryKey }) => String(queryKey[0]).startsWith(`/crawls/${id}/`) });
  }, [id, finishedAt]);

  if (isGone(query.error)) {
    return (
      <Screen title={id}>
        <Empty title="There is no such crawl">
          It may have been deleted. The others are under <Link href="/crawls">Crawls</Link>.
        </Empty>
      </Screen>
    );
  }
  if (data && data.id !== id)
    return <Redirect to={`/crawls/${data.id}${tab && `/${tab}`}${location.search}`} replace />;
  return (
    <Screen
      title={id}
      aside={data && <StateBadge crawl={data} role="status" />}
      actions={data && <CrawlActions crawl={data} />}
    >
      <Loaded query={query}>
        {(crawl) => (
          <>
            <LinkTabs
              label="Parts of this crawl"
              tabs={Object.entries(TABS).map(([path, { title, count }]) => ({
                href: `/crawls/${id}${path && `/${path}`}`,
                title: (
                  <>
                    {title} {Boolean(count?.(crawl)) && <span className="badge bad">{formatCount(count!(crawl))}</span>}
                  </>
                ),
              }))}
            />
            <Notices crawl={crawl} />
            {View ? <View crawl={crawl} running={!crawl.finishedAt} /> : <Empty title="A crawl has no such tab" />}
          </>
        )}
      </Loaded>
    </Screen>
  );
}

function Notices({ crawl }: { crawl: CrawlDetails }): ReactNode {
  const { stall, file, finishing, sinks, detail, doubt, reason, checks, deliveryProblems, incomplete } = crawl;
  const problems = [
    ...(doubt && reason !== 'stopped' ? [`This crawl ${doubt}, so it replaced no earlier result.`] : []),
    ...(checks?.passed === false ? checks.breaches : []),
    ...deliveryProblems,
  ];
  return (
    <>
      {stall && (
        <p className={stall.cause === 'spider-broken' ? 'notice bad' : 'notice warn'}>
          <Hourglass /> <span>{STALLS[stall.cause] ?? stall.explanation}</span>
          {stall.cause === 'spider-broken' && file && (
            <ScreenLink className="button" href={withQuery('/editor', { file, line: stall.line ?? undefined })}>
              Mend it
            </ScreenLink>
          )}
        </p>
      )}
      {crawl.deliveryNotes.length > 0 && (
        <p className="notice warn">
          <span>{[...new Set(crawl.deliveryNotes)].join('\n')}</span>
        </p>
      )}
      {crawl.unsearched && (
        <p className="notice warn choice">
          <span>This crawl {crawl.finishedAt ? 'did' : 'does'} not look for copies of your photographs.</span>
          <ScreenLink className="button" href="/schedules?watch">
            Watch sites for copies
          </ScreenLink>
        </p>
      )}
      {finishing && (
        <p className="notice info">
          <Hourglass />
          <span>
            It fetches nothing more.{' '}
            {sinks.length > 0
              ? 'Its databases or its finds are not complete yet.'
              : 'Its pictures are still being matched, so more finds may come.'}
          </span>
        </p>
      )}
      {total(incomplete) > 0 && (
        <p className="notice warn">
          <span>
            {counted(total(incomplete), 'item')} could not be completed from a detail page, and only the list’s fields
            are there.
          </span>
        </p>
      )}
      {detail && (
        <p className="notice">
          <span>{detail}</span>
        </p>
      )}
      {problems.length > 0 && (
        <p className="notice bad">
          <CircleAlert /> <span>{problems.join('\n')}</span>
        </p>
      )}
    </>
  );
}
