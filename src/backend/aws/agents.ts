import { Agent as HttpAgent } from 'node:http';
import { Agent as HttpsAgent } from 'node:https';
import type { Socket } from 'node:net';

/** The SDK's own defaults. */
const OPTIONS = { keepAlive: true, maxSockets: 50 };
const MAX_IDLE_MS = 15_000;

/** Node calls this for each request, and leaves it out of its types. */
type Agent = HttpAgent & { addRequest?(...request: unknown[]): void };

export function createAgents(): { httpAgent: HttpAgent; httpsAgent: HttpAgent } {
  return { httpAgent: withoutStale(new HttpAgent(OPTIONS)), httpsAgent: withoutStale(new HttpsAgent(OPTIONS)) };
}

/**
 * A frozen function's connections are dropped without a word, and each would cost a call its whole wait for an answer.
 * No timer runs meanwhile, so this asks the clock just before a connection would be used again.
 */
function withoutStale(agent: Agent): Agent {
  const idleSince = new WeakMap<Socket, number>();
  const addRequest = agent.addRequest!.bind(agent);
  agent.on('free', (socket: Socket) => idleSince.set(socket, Date.now()));
  agent.addRequest = (...request) => {
    for (const socket of Object.values(agent.freeSockets).flat()) {
      if (Date.now() - idleSince.get(socket!)! > MAX_IDLE_MS) socket!.destroy();
    }
    addRequest(...request);
  };
  return agent;
}
