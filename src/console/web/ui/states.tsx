import type { UseQueryResult } from '@tanstack/react-query';
import { CircleAlert, LoaderCircle } from 'lucide-react';
import type { ReactNode } from 'react';

export function Loading({ label = 'Loading…' }: { label?: string }): ReactNode {
  return (
    <div className="state loading" role="status">
      <LoaderCircle className="spin" /> {label}
    </div>
  );
}

export function Empty({ title, children }: { title: string; children?: ReactNode }): ReactNode {
  return (
    <div className="state empty">
      <strong>{title}</strong>
      {children && <div>{children}</div>}
    </div>
  );
}

/** Shows nothing if there is no error. */
export function Failure({ error, onRetry }: { error: Error | null | undefined; onRetry?: () => unknown }): ReactNode {
  if (!error) return null;
  return (
    <div className="notice bad" role="alert">
      <CircleAlert />
      <span>{error.message}</span>
      {onRetry && (
        <button type="button" onClick={() => void onRetry()}>
          Try again
        </button>
      )}
    </div>
  );
}

/** What a query gave, or that it is under way, or why it failed. Earlier data stays while a refresh fails. */
export function Loaded<Data>(props: { query: UseQueryResult<Data>; children: (data: Data) => ReactNode }): ReactNode {
  const { data, error, refetch } = props.query;
  return (
    <>
      <Failure error={error} onRetry={refetch} />
      {data === undefined ? !error && <Loading /> : props.children(data)}
    </>
  );
}
