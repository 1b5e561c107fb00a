import { afterAll, beforeAll, describe } from 'vitest';
import { openStack } from '../../src/backend/aws/stack.ts';
import { deployStack, emulator, useAwsEnvironment } from '../support/emulator.ts';
import { backendContract } from './contract.ts';

describe.skipIf(!emulator)('on a stack deployed to the emulator', () => {
  let stack: Awaited<ReturnType<typeof deployStack>>;
  beforeAll(async () => {
    useAwsEnvironment();
    stack = await deployStack({ eventSources: false });
  });
  afterAll(() => stack?.destroy());

  backendContract('AWS', async () => (await openStack(stack.name)).backend);
});
