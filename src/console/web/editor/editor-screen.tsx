import type { ReactNode } from 'react';
import { Screen } from '../ui/screen.tsx';

export default function EditorScreen(): ReactNode {
  return <Screen title="Editor" />;
}
