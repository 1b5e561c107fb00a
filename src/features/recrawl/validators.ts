import type { Request } from '../../spider/request/request.ts';
import type { Response } from '../../spider/response.ts';

export interface Validators {
  etag?: string;
  modified?: string;
}

const SENDABLE = /^[\x21-\x7e][\x20-\x7e\x80-\xff]{0,500}$/;
const NOT_MODIFIED = 304;

/** Those of a response that can be relied on. */
export function validatorsOf({ status, headers, rendered }: Response): Validators {
  // They speak for the shell, and not for what its scripts fetch.
  if (rendered) return {};
  if (status !== 200 || /\bno-store\b/i.test(headers['cache-control'] ?? '') || headers.vary === '*') return {};
  const { etag = '', 'last-modified': modified = '', date = '' } = headers;
  // Dates have whole seconds, so a page that was sent in the second of its last change could change again unseen.
  const ageMs = modified ? (Date.parse(date) || Infinity) - Date.parse(modified) : 0;
  return {
    etag: SENDABLE.test(etag) ? etag : undefined,
    modified: ageMs >= 1000 && SENDABLE.test(modified) ? modified : undefined,
  };
}

/** A request that sets conditions of its own gets the answer that it asked for. */
export function canBeConditional({ method, headers = {} }: Request): boolean {
  return !method && !Object.keys(headers).some((name) => name.startsWith('if-') || name === 'range');
}

export function conditional(request: Request, { etag, modified }: Validators): Request {
  const { headers, acceptStatuses = [] } = request;
  return {
    ...request,
    headers: { ...headers, ...(etag && { 'if-none-match': etag }), ...(modified && { 'if-modified-since': modified }) },
    acceptStatuses: acceptStatuses === 'all' ? 'all' : [...acceptStatuses, NOT_MODIFIED],
  };
}

/** The next hop of a conditional request, as it would have been for the `original`. */
export function unconditional(hop: Request, original: Request): Request {
  const { 'if-none-match': _etag, 'if-modified-since': _modified, ...headers } = hop.headers ?? {};
  return {
    ...hop,
    headers: Object.keys(headers).length > 0 ? headers : undefined,
    acceptStatuses: original.acceptStatuses,
  };
}

/** What the answer to a conditional request says. It is `muddled` if the server cannot be believed. */
export function verdictOn({ status, headers }: Response, { etag }: Validators): 'unchanged' | 'muddled' | undefined {
  if (status === 412) return 'muddled';
  if (status !== NOT_MODIFIED) return undefined;
  return etag && headers.etag && bare(etag) !== bare(headers.etag) ? 'muddled' : 'unchanged';
}

/** Servers weaken or mark the tag of a body that they compress, and a 304 has no body. */
function bare(etag: string): string {
  return etag.replace(/^W\//, '').replaceAll(/"|-+(gzip|br|zstd|df|deflate)\b/g, '');
}
