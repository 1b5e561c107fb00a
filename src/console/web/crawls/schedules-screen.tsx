import type { ReactNode } from 'react';
import { Screen } from '../ui/screen.tsx';

export default function SchedulesScreen(): ReactNode {
  return <Screen title="Schedules" />;
}
