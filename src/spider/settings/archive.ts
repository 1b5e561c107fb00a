import { flag } from './kinds.ts';

export const archiveSettings = {
  warc: flag(false, 'Keep a snapshot of every response, as WARC, for `dragline snapshot`, `replay` and `export`.'),
  snapshotFinds: flag(
    true,
    'Keep a snapshot of each page that shows a catalogue picture, fetching it again if need be.',
  ),
};
