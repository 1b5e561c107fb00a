import { Meter } from '../meter.ts';
import { isTransient, statusOf } from './faults.ts';
import { queueRequests, type Bill } from './units.ts';

/** One for the process, as its running time is. */
export const meter = new Meter();

type Step = (args: { input: never }) => Promise<{ output: unknown }>;
type Middleware = (next: Step, context: { commandName?: string }) => Step;

interface Client {
  middlewareStack: { add(middleware: never, options: { step: 'initialize' }): void };
}

/** Charges each try that the service answers. It bills refusals too, but not throttling or its own faults. */
export function metered<Service extends Client>(
  client: Service,
  billFor: (command: string, call: never, reply: never) => Bill,
): Service {
  const middleware: Middleware =
    (next, { commandName = '' }) =>
    async (args) => {
      const charge = (reply: unknown): void => meter.charge(...billFor(commandName, args.input, reply as never));
      const result = await next(args).catch((error: unknown) => {
        if (statusOf(error) && !isTransient(error)) charge({});
        throw error;
      });
      charge(result.output);
      return result;
    };
  client.middlewareStack.add(middleware as never, { step: 'initialize' });
  return client;
}

/** Charges a function's running time to the crawls that it is working on at each moment. */
export function timeInvocation<Result>(work: () => Promise<Result>): Promise<Result> {
  const gigabytes = Number(process.env.AWS_LAMBDA_FUNCTION_MEMORY_SIZE ?? 0) / 1024;
  return meter.timed(process.arch === 'arm64' ? { armGbSeconds: gigabytes } : { x86GbSeconds: gigabytes }, work);
}

/** An event source receives a batch, invokes the function and deletes the batch. */
export function chargeDelivery(bodies: readonly string[], isFifo: boolean): void {
  for (const units of [queueRequests(bodies, isFifo), { invocations: 1 }, queueRequests([], isFifo)])
    meter.charge(units);
}
