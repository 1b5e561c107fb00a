import type { Clock } from '../../backend/ports.ts';
import type { Settings } from '../../spider/settings/index.ts';
import type { LaneState } from '../lane-records.ts';
import { Pace, type StoredPace } from './pace.ts';

/** Keeps a lane's record within its size limit. */
const MAX_STORED = 900;

/** The paces of one lane's hosts. They outlast the hosts' queues, and pass from owner to owner. */
export class Paces {
  readonly #byHost = new Map<string, Pace>();
  readonly #create: (host: string, stored?: StoredPace) => Pace;

  constructor(clock: Clock, settings: Settings, state: LaneState) {
    this.#create = (host, stored) => new Pace(host, clock, settings, stored, state.crashedAt ?? 0);
    for (const stored of state.paces) this.#byHost.set(stored.host, this.#create(stored.host, stored));
  }

  of(host: string): Pace {
    let pace = this.#byHost.get(host);
    if (!pace) this.#byHost.set(host, (pace = this.#create(host)));
    return pace;
  }

  /** Those worth passing on. Forgets the ones that are neither that nor in use. */
  stored(isInUse: (host: string) => boolean): StoredPace[] {
    for (const [host, pace] of this.#byHost) if (pace.isForgettable && !isInUse(host)) this.#byHost.delete(host);
    return [...this.#byHost.values()]
      .sort((a, b) => b.nextAt - a.nextAt)
      .flatMap((pace) => pace.stored() ?? [])
      .slice(0, MAX_STORED);
  }
}
