import { QueryClientProvider } from '@tanstack/react-query';
import { createRoot } from 'react-dom/client';
import './ui/base.css';
import './ui/controls.css';
import './ui/layout.css';
import { queries } from './api.ts';
import { Shell } from './shell.tsx';
import { takeTokenFromAddress } from './token.ts';

takeTokenFromAddress();
// Opening the new address of a restarted console changes only the fragment.
addEventListener('hashchange', () => void (takeTokenFromAddress() && queries.resetQueries()));

createRoot(document.querySelector('#root')!).render(
  <QueryClientProvider client={queries}>
    <Shell />
  </QueryClientProvider>,
);
