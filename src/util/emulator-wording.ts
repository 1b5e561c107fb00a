// A command that was given `--backend emulator` must suggest none that would reach a real account.

/** A variable, so that threads and child processes know too. */
export const EMULATOR_MARK = 'DRAGLINE_ON_EMULATOR';

export const awsBackendWord = (): string => (process.env[EMULATOR_MARK] ? 'emulator' : 'aws');

export const deployCommand = (): string => (process.env[EMULATOR_MARK] ? 'dragline emulator deploy' : 'npx cdk deploy');
