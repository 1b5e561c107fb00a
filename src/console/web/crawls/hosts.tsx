import { keepPreviousData } from '@tanstack/react-query';
import { Ban, Gauge, Undo2 } from 'lucide-react';
import { useState, type ReactNode } from 'react';
import { formatCount, inBytes } from '../../../text/figures.ts';
import type { HostList, HostView } from '../../api/crawls/hosts.ts';
import { call, useApi, withQuery } from '../api.ts';
import { CoverageBadge, coverageOf } from '../ui/badges.tsx';
import { Confirm } from '../ui/confirm.tsx';
import { Field } from '../ui/field.tsx';
import { OffsetPager } from '../ui/pager.tsx';
import { Empty, Loaded } from '../ui/states.tsx';
import { CountCell, Table } from '../ui/table.tsx';
import type { TabProps } from './overview.tsx';

const PAGE = 50;

type Asked = { to: 'block' | 'pace'; host: HostView };

export function HostsTab({ crawl, running }: TabProps): ReactNode {
  const [query, setQuery] = useState({ search: '', coverage: '', offset: 0 });
  const [asked, ask] = useState<Asked>();
  const list = useApi<HostList>(
    withQuery(`/crawls/${crawl.id}/hosts`, { ...query, offset: undefined, after: query.offset, limit: PAGE }),
    {
      placeholderData: keepPreviousData,
      refetchInterval: running && 3000,
    },
  );
  const narrow = (change: Partial<typeof query>): void => setQuery({ ...query, offset: 0, ...change });
  return (
    <>
      <div className="row">
        <input
          type="search"
          aria-label="Search the hosts"
          placeholder="Search the hosts"
          value={query.search}
          onChange={(event) => narrow({ search: event.target.value })}
        />
        {Object.entries({ ...(query.coverage && { [query.coverage]: 0 }), ...list.data?.byCoverage }).map(
          ([verdict, count]) => (
            <button
              key={verdict}
              aria-pressed={verdict === query.coverage}
              onClick={() => narrow({ coverage: verdict === query.coverage ? '' : verdict })}
            >
              {coverageOf(verdict)[0]} <b>{formatCount(count)}</b>
            </button>
          ),
        )}
      </div>
      <Loaded query={list}>
        {({ entries: hosts, total }) => (
          <>
            {hosts.length === 0 ? (
              <Empty
                title={query.search || query.coverage ? 'No hosts match' : running ? 'No hosts yet' : 'No hosts'}
              />
            ) : (
              <Table
                label="Hosts"
                columns={['Host', 'Coverage', 'Pages#', 'Failed#', 'Skipped#', 'Requests#', 'Size#', 'Delay#', '']}
              >
                {hosts.map((host) => (
                  <HostRow key={host.host} host={host} ask={ask} />
                ))}
              </Table>
            )}
            <OffsetPager
              offset={query.offset}
              size={PAGE}
              shown={hosts.length}
              of={total}
              hasMore={query.offset + PAGE < total}
              onMove={(offset) => narrow({ offset })}
            />
          </>
        )}
      </Loaded>
      {asked?.to === 'block' && <BlockDialog host={asked.host} onClose={() => ask(undefined)} />}
      {asked?.to === 'pace' && (
        <PaceDialog host={asked.host} crawl={running ? crawl.id : undefined} onClose={() => ask(undefined)} />
      )}
    </>
  );
}

function HostRow({ host, ask }: { host: HostView; ask: (asked: Asked) => void }): ReactNode {
  const verb = host.blockedAs ? 'Unblock' : 'Block';
  const isOneHost = !host.host.startsWith('(');
  return (
    <tr>
      <td className="crawl-words">{host.host}</td>
      <td>
        {host.coverage && <CoverageBadge verdict={host.coverage} />}
        {host.detail && <small className="crawl-note">{host.detail}</small>}
      </td>
      <CountCell count={host.pages} />
      <CountCell count={host.failed} isBad />
      <CountCell count={host.skipped} />
      <CountCell count={host.requests} />
      <td className="number">{inBytes(host.bytes)}</td>
      <td className="number">{isOneHost && `${host.delayMs / 1000} s`}</td>
      <td>
        {isOneHost && (
          <div className="crawl-buttons">
            <button className="quiet" aria-label={`Pace ${host.host}`} onClick={() => ask({ to: 'pace', host })}>
              <Gauge /> Pace
            </button>
            <button className="quiet" aria-label={`${verb} ${host.host}`} onClick={() => ask({ to: 'block', host })}>
              {host.blockedAs ? <Undo2 /> : <Ban />} {verb}
            </button>
          </div>
        )}
      </td>
    </tr>
  );
}

function BlockDialog({ host: { host, blockedAs }, onClose }: { host: HostView; onClose: () => void }): ReactNode {
  const path = `/blocks/${encodeURIComponent(blockedAs ?? host)}`;
  return blockedAs ? (
    <Confirm
      title={`Unblock ${blockedAs}?`}
      verb="Unblock it"
      act={() => call('DELETE', path)}
      onClose={onClose}
      isHarmless
    >
      <p>Crawls may fetch from it again. What was skipped meanwhile stays skipped.</p>
    </Confirm>
  ) : (
    <Confirm
      title={`Block ${host}?`}
      verb="Block it"
      act={(form) => call('PUT', path, { note: form.get('note') })}
      onClose={onClose}
    >
      <p>Within seconds, no crawl sends anything more to this host or its subdomains, until you unblock it.</p>
      <Field label="Note" hint="Why, or who asked for it.">
        <input name="note" />
      </Field>
    </Confirm>
  );
}

function PaceDialog({ host, crawl, onClose }: { host: HostView; crawl?: string; onClose: () => void }): ReactNode {
  const path = `/paces/${encodeURIComponent(host.host)}`;
  function apply(form: FormData): Promise<unknown> {
    const scope = { crawl: (form.get('crawl') as string) || undefined };
    const [delay, atOnce] = [form.get('delay'), form.get('concurrency')];
    if (!delay && !atOnce) return call('DELETE', withQuery(path, scope));
    const delayMs = delay ? Math.round(Number(delay) * 1000) : undefined;
    return call('PUT', path, { ...scope, delayMs, concurrency: atOnce ? Number(atOnce) : undefined });
  }
  return (
    <Confirm title={`Pace ${host.host}`} verb="Set the pace" act={apply} onClose={onClose} isHarmless>
      <div className="crawl-pair">
        <Field label="Seconds between requests">
          <input name="delay" type="number" min={0} step="any" defaultValue={host.delayMs / 1000} />
        </Field>
        <Field label="Requests at once">
          <input name="concurrency" type="number" min={1} defaultValue={host.concurrency} />
        </Field>
      </div>
      <Field label="For">
        <select name="crawl">
          {crawl && <option value={crawl}>This crawl</option>}
          <option value="">Every crawl</option>
        </select>
      </Field>
      <small>Empty both figures to go back to the settings. A longer Crawl-delay in robots.txt still wins.</small>
    </Confirm>
  );
}
