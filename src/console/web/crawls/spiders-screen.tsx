import type { ReactNode } from 'react';
import { Screen } from '../ui/screen.tsx';

export default function SpidersScreen(): ReactNode {
  return <Screen title="Spiders" />;
}
