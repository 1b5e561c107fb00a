import type { ReactNode } from 'react';
import { Screen } from '../ui/screen.tsx';

export default function BuilderScreen(): ReactNode {
  return <Screen title="Builder" />;
}
