import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll } from 'vitest';
import { openLocalBackend } from '../../src/backend/local/index.ts';
import { backendContract } from './contract.ts';

const folder = mkdtempSync(join(tmpdir(), 'dragline-'));
afterAll(() => rmSync(folder, { recursive: true, force: true }));

backendContract('local', () => openLocalBackend(join(folder, 'state')));
