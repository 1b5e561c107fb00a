import { useState, type ReactNode } from 'react';
import { useLocation } from 'wouter';
import type { OrderBody } from '../../api/crawls/order.ts';
import type { SpiderList } from '../../api/crawls/spiders.ts';
import { call, useApi } from '../api.ts';
import { Dialog } from '../ui/dialog.tsx';
import { Field } from '../ui/field.tsx';
import { Failure } from '../ui/states.tsx';
import { OrderForm } from './order-form.tsx';

const REPEATS = { daily: 'Every day', weekly: 'Every week', every: 'At an interval', cron: 'By a cron line' };
const DAYS = ['Monday', 'Tuesday', 'Wednesday', 'Thursday', 'Friday', 'Saturday', 'Sunday'];
const { timeZone } = new Intl.DateTimeFormat().resolvedOptions();

export function ScheduleDialog({
  spider: first = 'site',
  onClose,
}: {
  spider?: string;
  onClose: () => void;
}): ReactNode {
  const [, navigate] = useLocation();
  const spiders = useApi<SpiderList>('/spiders');
  const [spider, setSpider] = useState(first);
  const [repeat, setRepeat] = useState('daily');
  const isData = spiders.data?.entries.some(({ name, kind }) => name === spider && kind === 'data');

  async function add(order: OrderBody, form: FormData): Promise<void> {
    const text = (name: string): string | undefined => (form.get(name) as string | null)?.trim() || undefined;
    const [hour, minute] = (text('time') ?? '').split(':').map(Number);
    const cron = text('cron') ?? `${minute} ${hour} * * ${text('day') ?? '*'}`;
    const when = repeat === 'every' ? { every: text('every') } : { cron, timeZone };
    await call('POST', '/schedules', {
      ...order,
      ...when,
      name: text('name'),
      keep: Number(text('keep')) || undefined,
    });
    onClose();
    navigate('/schedules');
  }

  return (
    <Dialog title="Add a schedule" onClose={onClose}>
      <Field label="Spider" hint={isData && 'It will run as it is now. After changing it, add the schedule anew.'}>
        <select value={spider} onChange={(event) => setSpider(event.target.value)}>
          {(spiders.data?.entries ?? [{ name: spider }]).map(({ name }) => (
            <option key={name}>{name}</option>
          ))}
        </select>
      </Field>
      <Failure error={spiders.error} />
      <OrderForm key={spider} spider={spider} verb="Add the schedule" submit={add} onClose={onClose}>
        {() => (
          <>
            <div className="crawl-pair">
              <Field label="Repeat">
                <select value={repeat} onChange={(event) => setRepeat(event.target.value)}>
                  {Object.entries(REPEATS).map(([value, words]) => (
                    <option key={value} value={value}>
                      {words}
                    </option>
                  ))}
                </select>
              </Field>
              <WhenFields key={repeat} repeat={repeat} />
            </div>
            <div className="crawl-pair">
              <Field label="Name">
                <input name="name" placeholder={spider} />
              </Field>
              <Field label="Crawls to keep" hint="Older ones are deleted.">
                <input name="keep" type="number" min={1} placeholder="All" />
              </Field>
            </div>
          </>
        )}
      </OrderForm>
    </Dialog>
  );
}

function WhenFields({ repeat }: { repeat: string }): ReactNode {
  if (repeat === 'every') {
    return (
      <Field label="Interval" hint="Such as 15m, 6h or 2d. The first run is now.">
        <input name="every" defaultValue="6h" required />
      </Field>
    );
  }
  if (repeat === 'cron') {
    return (
      <Field label="Cron line" hint={`In ${timeZone}.`}>
        <input name="cron" className="mono" placeholder="30 2 * * mon-fri" required />
      </Field>
    );
  }
  return (
    <>
      {repeat === 'weekly' && (
        <Field label="Day">
          <select name="day">
            {DAYS.map((day) => (
              <option key={day} value={day.slice(0, 3).toLowerCase()}>
                {day}
              </option>
            ))}
          </select>
        </Field>
      )}
      <Field label="Time" hint={`In ${timeZone}.`}>
        <input name="time" type="time" defaultValue="02:00" required />
      </Field>
    </>
  );
}
