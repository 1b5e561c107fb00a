import type { Command } from 'commander';

export function defineJournalCommands(_program: Command): void {}
