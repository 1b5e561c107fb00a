import { once } from 'node:events';
import { STATUS_CODES } from 'node:http';
import { UsageError } from '../../errors.ts';
import { decodeBody } from '../../http/encoding.ts';
import type { Response } from '../../spider/response.ts';
import { parseSeedUrl } from '../../spider/url.ts';
import { print, printJson } from '../terminal.ts';
import { announce, getPage, withTrial, type TryOptions } from '../trying.ts';

export async function fetch(
  target: string,
  options: TryOptions & { headers?: boolean; json?: boolean },
): Promise<void> {
  const url = parseSeedUrl(target);
  await withTrial(options, async (trial, spider) => {
    const fetched = await getPage({ trial, spider }, url, options);
    announce(fetched);
    const response = fetched.response!;
    const { status, headers, setCookies } = response;
    if (fetched.problem) process.exitCode = 1;
    if (options.json) printJson({ url: response.url, status, headers, setCookies, redirects: fetched.hops });
    else if (options.headers) printHead(response);
    else await printBody(response);
  });
}

function printHead({ status, headers, setCookies }: Response): void {
  print(`${status} ${STATUS_CODES[status] ?? ''}`.trim());
  for (const [name, value] of Object.entries(headers)) print(`${name}: ${value}`);
  for (const cookie of setCookies) print(`set-cookie: ${cookie}`);
}

/** A file or a pipe gets the exact bytes, and a terminal gets text. */
async function printBody({ body, headers, large }: Response): Promise<void> {
  if (process.stdout.isTTY) {
    const { text } = decodeBody(body, headers['content-type']);
    if (large || text.includes('\0')) throw new UsageError('The body is not text. Add > FILE to save it.');
    return print(text.replaceAll('\r\n', '\n').trimEnd());
  }
  for await (const chunk of large?.chunks() ?? [body]) {
    if (!process.stdout.write(chunk)) await once(process.stdout, 'drain').catch(() => process.exit());
  }
  large?.discard();
}
