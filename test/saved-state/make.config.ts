import { defineConfig } from 'vitest/config';
import usual from '../../vitest.config.ts';

export default defineConfig({ ...usual, test: { include: ['test/saved-state/make.ts'], testTimeout: 400_000 } });
