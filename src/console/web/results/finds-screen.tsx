import type { ReactNode } from 'react';
import { Screen } from '../ui/screen.tsx';

export default function FindsScreen(): ReactNode {
  return <Screen title="Finds" />;
}
