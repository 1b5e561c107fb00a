import type { Command } from 'commander';

export function defineDebugCommands(_program: Command): void {}
