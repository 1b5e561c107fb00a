import { sendTickets } from '../parcels.ts';
import { laneOf, ticketFor, type Row, type Ticket } from '../rows.ts';
import { sleep } from '../time.ts';
import type { WaitingRoom } from '../waiting-room.ts';
import type { Job } from './job.ts';

export interface Rebuilding {
  lane: number;
  room: WaitingRoom;
  admit(ticket: Ticket): void;
  signal: AbortSignal;
}

/**
 * Queues every pending row of a lane again, in place of whatever its waiting room held. Gives the other lanes to which
 * redirects have taken some of them, or undefined if it was aborted. It cannot go on from the middle.
 */
export async function rebuildLane(job: Job, rebuilding: Rebuilding): Promise<number[] | undefined> {
  const { engine, crawl, settings } = job;
  const { lane, room, signal } = rebuilding;
  const lentTo = new Set<number>();
  await room.clear();
  for await (const rows of engine.backend.ledger.scan<Row>(crawl.id, lane, 'pending')) {
    if (signal.aborted) return undefined;
    const elsewhere: Ticket[] = [];
    for (const row of rows) {
      const ticket = ticketFor(row, settings);
      const presentLane = laneOf(ticket.url, crawl.lanes);
      if (presentLane !== lane) {
        elsewhere.push(ticket);
        lentTo.add(presentLane);
      } else if ((row.dueAt ?? 0) > engine.clock.now()) {
        room.holdUntil(row.dueAt!, [ticket]);
      } else {
        rebuilding.admit(ticket);
      }
    }
    await room.flush();
    await sendTickets(engine, crawl, elsewhere);
    await sleep(engine.clock, 0);
  }
  return [...lentTo];
}
