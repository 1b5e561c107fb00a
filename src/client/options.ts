import { UsageError } from '../errors.ts';
import { defaultStateFolder } from '../project/root.ts';
import { didYouMean } from '../text/nearest.ts';
import type { PlaceOptions } from '../workplace/place.ts';
import type { Voice } from '../workplace/voice.ts';
import type { ClientOptions } from './types.ts';

/** Those of all the functions, so that one object can serve for every call. */
const OPTIONS = ['state', 'backend', 'stack', 'onLog', 'seeds', 'args', 'settings', 'ifUnfinished', 'signal'];

/** Checks what every function is given, for the callers who have no type checker. */
export function readCall(name: string, options: ClientOptions): { place: PlaceOptions; voice: Voice } {
  if (typeof name !== 'string') {
    throw new UsageError('The first argument must be text: a spider’s name or file, or a crawl’s id.');
  }
  const unknown = Object.keys(options).find((option) => !OPTIONS.includes(option));
  if (unknown !== undefined) throw new UsageError(`There is no option "${unknown}".${didYouMean(unknown, OPTIONS)}`);
  const { backend = 'local', state = defaultStateFolder(), stack = process.env.DRAGLINE_STACK ?? 'Dragline' } = options;
  if (backend !== 'local' && backend !== 'aws') throw new UsageError('The backend must be "local" or "aws".');
  const { onLog: log = () => {} } = options;
  return { place: { backend, state, stack }, voice: { log, say: (message) => log({ level: 'info', message }) } };
}
