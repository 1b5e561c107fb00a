import type { SQSEvent } from 'aws-lambda';
import { openAwsBackend, resourcesFromEnvironment, unescapeBody, type AwsBackend } from '../src/backend/aws/index.ts';
import { createRuntime, type Runtime } from '../src/compose.ts';
import type { LogLine } from '../src/spider/logger.ts';
import type { Spider } from '../src/spider/spider.ts';

/** The runtime is made on first use, because both handlers share a bundle and a function runs only one. */
export function lazyRuntime(spiders: readonly Spider[]): () => { backend: AwsBackend; runtime: Runtime } {
  let made: { backend: AwsBackend; runtime: Runtime } | undefined;
  return () => {
    if (made) return made;
    const backend = openAwsBackend(resourcesFromEnvironment());
    return (made = { backend, runtime: createRuntime({ backend, spiders, log: writeJsonLine }) });
  };
}

export function bodiesOf(event: SQSEvent): string[] {
  return event.Records.map(({ body }) => unescapeBody(body));
}

/** Not through `console`, which on Lambda puts a time and a request id in front of the JSON. */
function writeJsonLine(line: LogLine): void {
  let json: string;
  try {
    json = JSON.stringify(line, (_, value: unknown) =>
      typeof value === 'bigint' || value instanceof Error ? String(value) : value,
    );
  } catch {
    // A spider may log an object that refers to itself.
    json = JSON.stringify({ level: line.level, message: line.message, crawl: line.crawl, url: line.url });
  }
  process.stdout.write(`${json}\n`);
}
