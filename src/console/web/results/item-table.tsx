import type { ReactNode } from 'react';

export const ItemTable = (_props: { items: object[] }): ReactNode => null;
