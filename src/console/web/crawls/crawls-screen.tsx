import type { ReactNode } from 'react';
import { Screen } from '../ui/screen.tsx';

export default function CrawlsScreen(): ReactNode {
  return <Screen title="Crawls" />;
}
