import { Hono, type Context } from 'hono';
import { z } from 'zod';
import type { Engine } from '../../../engine/engine.ts';
import { ConflictError } from '../../../errors.ts';
import {
  addSchedule,
  pauseSchedule,
  removeSchedule,
  requestRun,
  resumeSchedule,
  summariseSchedules,
  type ScheduleSummary,
} from '../../../schedules/manage.ts';
import { timetableIn } from '../../../schedules/timetable.ts';
import { checkInterval } from '../../../workplace/check-place.ts';
import { bodyOf, notFound } from '../../calls.ts';
import type { Site } from '../../site.ts';
import { ORDER, orderIn, storeSeedsIn } from './order.ts';
import type { Roster } from './roster.ts';
import { shownArgs } from './views.ts';

const NEW_SCHEDULE = ORDER.extend({
  name: z.string().optional(),
  every: z.string().optional(),
  cron: z.string().optional(),
  timeZone: z.string().optional(),
  keep: z.number().int().min(1).optional(),
  replace: z.boolean().optional(),
}).refine(({ every, cron }) => (every === undefined) !== (cron === undefined), 'Give either every or cron');

export function scheduleRoutes(site: Site, roster: Roster): Hono {
  const { engine } = site;
  const all = async (): Promise<ScheduleSummary[]> =>
    (await summariseSchedules(engine)).map((one) => ({ ...one, args: shownArgs(one.args) }));
  const find = async (name: string): Promise<ScheduleSummary | undefined> =>
    (await all()).find((one) => one.name === name);

  const changing = (change: (engine: Engine, name: string) => Promise<unknown>) => async (c: Context) => {
    const name = c.req.param('name')!;
    if (!(await find(name))) notFound(`There is no schedule "${name.slice(0, 100)}".`);
    await change(engine, name);
    return c.json((await find(name)) ?? { name });
  };

  return new Hono()
    .get('/schedules', async (c) => c.json({ entries: await all() }))
    .post('/schedules', async (c) => {
      const given = await bodyOf(c, NEW_SCHEDULE);
      const { spider, name = spider, keep, replace } = given;
      const timetable = timetableIn(given);
      checkInterval(site, timetable);
      if (!replace && (await find(name))) {
        throw new ConflictError(`There is a schedule ${name} already. Give this one another name.`);
      }
      const { order } = await orderIn(site, roster, given);
      const { seeds, badLines } = await storeSeedsIn(site, given, order, false);
      await addSchedule(engine, order, seeds, { timetable, name, keep, replace });
      return c.json({ ...(await find(name)), badLines }, 201);
    })
    .post('/schedules/:name/pause', changing(pauseSchedule))
    .post('/schedules/:name/resume', changing(resumeSchedule))
    .post('/schedules/:name/run', changing(requestRun))
    .delete('/schedules/:name', changing(removeSchedule));
}
