import type { Command } from 'commander';

export function defineScheduleCommands(_program: Command): void {}
