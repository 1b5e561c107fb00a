import type { ReactNode } from 'react';
import { useLocation } from 'wouter';
import { call, useAction } from '../api.ts';
import { Dialog } from '../ui/dialog.tsx';
import { Failure } from '../ui/states.tsx';

export function StartDialog({ spider, onClose }: { spider: string; onClose: () => void }): ReactNode {
  const [, navigate] = useLocation();
  const start = useAction(
    () => call<{ id: string }>('POST', '/crawls', { spider }),
    ({ id }) => navigate(`/crawls/${id}`),
  );
  return (
    <Dialog title={`Start ${spider}`} onClose={onClose}>
      <Failure error={start.error} />
      <button className="primary" onClick={() => start.mutate()}>
        Start the crawl
      </button>
    </Dialog>
  );
}
