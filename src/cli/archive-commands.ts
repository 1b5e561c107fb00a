import type { Command } from 'commander';

export function defineArchiveCommands(_program: Command): void {}
