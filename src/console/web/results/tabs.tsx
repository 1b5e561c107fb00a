import type { ReactNode } from 'react';

export const ItemsTab = (_props: { crawl: string; running: boolean }): ReactNode => null;
export const PicturesTab = ItemsTab;
export const PagesTab = ItemsTab;
