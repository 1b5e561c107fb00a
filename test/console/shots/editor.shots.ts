import { join } from 'node:path';
import { it, onTestFinished } from 'vitest';
import { serveSample } from '../../../src/sample/site.ts';
import { startConsole } from '../../support/console.ts';
import { project } from '../../support/program.ts';
