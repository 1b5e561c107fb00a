import type { Command } from 'commander';

export function defineProjectCommands(_program: Command): void {}
