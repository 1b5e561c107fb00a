import { amend } from '../backend/amend.ts';
import type { Entry, Records } from '../backend/ports.ts';
import type { Crawl } from '../engine/crawls.ts';
import type { SinkSpec } from '../engine/sink-spec.ts';
import type { CrawlOrder, SpiderCode } from '../lifecycle/order.ts';
import type { Seeds } from '../lifecycle/seeds.ts';
import { describeTimetable, nextTime, type Timetable } from './timetable.ts';

export interface Schedule extends SpiderCode, Pick<CrawlOrder, 'args' | 'overrides' | 'surroundings'> {
  name: string;
  spider: string;
  seeds: Seeds;
  sinks: SinkSpec[];
  timetable: Timetable;
  /** How many of its ended crawls are kept. If unset, all. */
  keep?: number;
  /** If the stack declares it, a hash of the declaration. Only a deployment then changes or removes it. */
  declared?: string;
  paused?: true;
  nextAt: number;
  /** A run has been asked for, whatever the time. */
  requested?: true;
  /** The run that has been decided on, until its seeds are in. Any keeper can start it from this. */
  starting?: { crawl: Crawl; sources: string[] };
  /** Why the run that is due could not start, and since when. */
  problem?: { message: string; since: number };
}

export const SCHEDULES = 'schedules';

export function isDue({ paused, nextAt, requested }: Schedule, now: number): boolean {
  return requested ?? (!paused && nextAt <= now);
}

/** An interval's first run is due at once. */
export function firstTime(timetable: Timetable, now: number): number {
  return 'cron' in timetable ? nextTime(timetable, now, now) : now;
}

/** `fresh` in the place of `old`, whose pause and half-started run it keeps, and on the same timetable its next time. */
export function replaced(old: Schedule, fresh: Schedule): Schedule {
  const isSameTime = describeTimetable(old.timetable) === describeTimetable(fresh.timetable);
  return { ...fresh, starting: old.starting, paused: old.paused, nextAt: (isSameTime ? old : fresh).nextAt };
}

export function readSchedules(records: Records): Promise<Entry<Schedule>[]> {
  return records.list<Schedule>(SCHEDULES);
}

/** `change` gives the fields to change, or nothing to leave the schedule as it is. */
export function changeSchedule(
  records: Records,
  name: string,
  change: (schedule: Schedule) => Partial<Schedule> | undefined,
): Promise<Schedule | undefined> {
  return amend<Schedule>(records, SCHEDULES, name, (schedule) => {
    const changes = schedule && change(schedule);
    return changes && { ...schedule, ...changes };
  });
}
