import { ChevronLeft, ChevronRight } from 'lucide-react';
import type { ReactNode } from 'react';
import type { CrawlView } from '../../api/crawls/views.ts';
import { useAction } from '../api.ts';
import { formatCount, formatRelative, formatTime } from '../format.ts';
import { Dialog } from '../ui/dialog.tsx';
import { Failure } from '../ui/states.tsx';
import './crawls.css';

export type Tone = 'good' | 'warn' | 'bad' | 'info' | '';

const ENDINGS: Record<string, [string, Tone]> = {
  finished: ['Finished', 'good'],
  stopped: ['Stopped', ''],
  'max-pages': ['Reached its page limit', 'warn'],
  'max-items': ['Reached its item limit', 'good'],
  'max-time': ['Reached its time limit', 'warn'],
  'max-cost': ['Reached its budget', 'warn'],
  'max-errors': ['Too many errors', 'bad'],
  'start-failed': ['Could not start', 'bad'],
  'login-failed': ['Could not log in', 'bad'],
};

export const total = (counts: Record<string, number>): number => Object.values(counts).reduce((a, b) => a + b, 0);

export const capitalised = (text: string): string => text.charAt(0).toUpperCase() + text.slice(1);

export const endingOf = (reason: string): [string, Tone] => ENDINGS[reason] ?? [capitalised(reason), 'warn'];

function standingOf({ state, reason, checks, pages, items, failed, skipped }: CrawlView): [string, Tone] {
  if (state !== 'finished') return [capitalised(state), state === 'running' ? 'info' : 'warn'];
  if (checks?.passed === false) return ['Failed its checks', 'bad'];
  const isEmptyHanded = pages + items === 0 && total(failed) + total(skipped) > 0;
  return reason === 'finished' && isEmptyHanded ? ['Nothing came through', 'bad'] : endingOf(reason ?? 'finished');
}

export function StateBadge({ crawl, role }: { crawl: CrawlView; role?: 'status' }): ReactNode {
  const [words, tone] = standingOf(crawl);
  return (
    <span className={`badge ${tone}`} role={role}>
      {words}
    </span>
  );
}

export function When({ at }: { at: string }): ReactNode {
  return (
    <time className="crawl-when" dateTime={at} title={formatTime(at)}>
      {formatRelative(at)}
    </time>
  );
}

export function Clock({ at }: { at: string }): ReactNode {
  const isToday = new Date(at).toDateString() === new Date().toDateString();
  return (
    <time className="crawl-when muted" dateTime={at} title={formatTime(at)}>
      {isToday ? new Date(at).toLocaleTimeString('en-GB') : formatTime(at)}
    </time>
  );
}

interface TableProps {
  label: string;
  /** One that ends in # is of numbers, and an empty one of buttons. */
  columns: string[];
  children: ReactNode;
}

export function Table({ label, columns, children }: TableProps): ReactNode {
  return (
    <div className="table crawl-table" role="region" aria-label={label} tabIndex={0}>
      <table>
        <thead>
          <tr>
            {columns.map((column) => (
              <th key={column} scope="col" className={column.endsWith('#') ? 'number' : undefined}>
                {column.replace('#', '') || <span className="unseen">Actions</span>}
              </th>
            ))}
          </tr>
        </thead>
        <tbody>{children}</tbody>
      </table>
    </div>
  );
}

export function CountCell({ count, isBad }: { count: number; isBad?: boolean }): ReactNode {
  return <td className={`number ${count === 0 ? 'muted' : isBad ? 'crawl-bad' : ''}`}>{formatCount(count)}</td>;
}

interface PagerProps {
  offset: number;
  size: number;
  shown: number;
  hasMore: boolean;
  of?: number;
  onMove: (offset: number) => void;
}

export function Pager({ offset, size, shown, hasMore, of, onMove }: PagerProps): ReactNode {
  if (offset === 0 && !hasMore) return null;
  return (
    <div className="row actions">
      <span className="muted">
        {shown > 0 && `${formatCount(offset + 1)} to ${formatCount(offset + shown)}`}
        {of !== undefined && ` of ${formatCount(of)}`}
      </span>
      <button disabled={offset === 0} onClick={() => onMove(Math.max(0, offset - size))}>
        <ChevronLeft /> Previous
      </button>
      <button disabled={!hasMore} onClick={() => onMove(offset + size)}>
        Next <ChevronRight />
      </button>
    </div>
  );
}

interface ConfirmProps {
  title: string;
  /** On the button. */
  verb: string;
  act: (form: FormData) => Promise<unknown>;
  onClose: () => void;
  isHarmless?: boolean;
  children: ReactNode;
}

/** Asks, acts, and stays open to show why that failed. */
export function Confirm({ title, verb, act, onClose, isHarmless, children }: ConfirmProps): ReactNode {
  const action = useAction(act, onClose);
  return (
    <Dialog title={title} onClose={onClose}>
      <form
        className="stack"
        onSubmit={(event) => (event.preventDefault(), action.mutate(new FormData(event.currentTarget)))}
      >
        {children}
        <Failure error={action.error} />
        <div className="row actions">
          <button type="button" onClick={onClose}>
            Cancel
          </button>
          <button className={isHarmless ? 'primary' : 'danger'} disabled={action.isPending}>
            {verb}
          </button>
        </div>
      </form>
    </Dialog>
  );
}
