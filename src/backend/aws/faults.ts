import { BackendError, codeOf, messageOf } from '../../util/errors.ts';
import { PROXY_REFUSED } from './agents.ts';
import { customEndpoint, type Service } from './config.ts';

/** The service answered, and put off all of the work. */
export class BusyError extends Error {}

export class NoAnswerError extends Error {}

interface SdkError {
  $retryable?: unknown;
  $metadata?: { httpStatusCode?: number; clockSkewCorrected?: boolean };
}

const NETWORK_CODES =
  /^(ECONN(REFUSED|RESET|ABORTED)|EPIPE|ETIMEDOUT|ENOTFOUND|EAI_\w+|EBUSY|E(HOST|NET)(UNREACH|DOWN)|EADDRNOTAVAIL|EMFILE)$/;
const PASSING_FAULTS =
  /Throttl|ThroughputExceeded|RequestLimitExceeded|SlowDown|RequestTimeout|TransactionConflict|ConditionalRequestConflict/;
const EXPIRED = /^(ExpiredToken|TokenRefreshRequired)/;
const UNRECOGNISED =
  /^(UnrecognizedClient|InvalidClientTokenId|InvalidAccessKeyId|InvalidToken|InvalidSignature|SignatureDoesNotMatch)/;
const GONE = /^(ResourceNotFoundException|QueueDoesNotExist|NoSuchBucket)$/;

export function nameOf(error: unknown): string {
  return error instanceof Error ? error.name : '';
}

export function statusOf(error: unknown): number | undefined {
  return (error as SdkError | undefined)?.$metadata?.httpStatusCode;
}

export function isUnreachable(error: unknown): boolean {
  return (
    error instanceof NoAnswerError ||
    codeOf(error) === PROXY_REFUSED ||
    nameOf(error) === 'TimeoutError' ||
    NETWORK_CODES.test(codeOf(error) ?? '')
  );
}

/** Whether the name of an error, or the code of a failed batch entry, means "try again". */
export function isPassing(name: string): boolean {
  return PASSING_FAULTS.test(name);
}

export function isTransient(error: unknown): boolean {
  if (error instanceof BusyError || isUnreachable(error) || isPassing(nameOf(error))) return true;
  const { $retryable, $metadata } = (error ?? {}) as SdkError;
  const status = statusOf(error) ?? 0;
  return Boolean($retryable ?? $metadata?.clockSkewCorrected) || status === 429 || (status >= 500 && status !== 501);
}

/** Turns what the SDK threw into its cause and the next step. */
export function explain(service: Service, error: unknown): BackendError {
  return error instanceof BackendError ? error : new BackendError(describe(service, error), { cause: error });
}

function describe(service: Service, error: unknown): string {
  const name = nameOf(error);
  const detail = (messageOf(error).split('\n')[0] || codeOf(error) || name).replace(/\.$/, '');
  const endpoint = customEndpoint(service);

  if (detail.startsWith('Region is missing')) {
    return 'No AWS region is set. Set AWS_REGION to the region of the stack, such as us-east-1.';
  }
  if (EXPIRED.test(name) || (name.endsWith('ProviderError') && /expired/i.test(detail))) {
    return 'The AWS credentials have expired. Renew them, as with "aws sso login", and run the command again.';
  }
  if (name.endsWith('ProviderError')) {
    const reason = detail.includes('from any providers') ? '' : ` (${detail})`;
    return `No AWS credentials were found${reason}. Set AWS_PROFILE, or AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY.`;
  }
  if (UNRECOGNISED.test(name)) {
    return `AWS does not accept the credentials (${detail}). Check AWS_PROFILE or AWS_ACCESS_KEY_ID, and the region.`;
  }
  if (name.startsWith('AccessDenied') || statusOf(error) === 403) {
    return `${service} denied access (${detail}). Use credentials with the permissions listed in docs/reference/aws.md.`;
  }
  if (isUnreachable(error)) {
    if (error instanceof Error && 'proxy' in error) {
      return `Cannot reach ${service} through the proxy in ${String(error.proxy)} (${detail}). Correct it, or add .amazonaws.com to NO_PROXY.`;
    }
    return endpoint
      ? `Cannot reach ${service} at ${endpoint} (${detail}). Start the emulator with "dragline emulator", or correct AWS_ENDPOINT_URL.`
      : `Cannot reach ${service} (${detail}). Check the network and AWS_REGION, and run the command again.`;
  }
  if (codeOf(error) === 'ERR_INVALID_URL' && endpoint) {
    return `AWS_ENDPOINT_URL is ${JSON.stringify(endpoint)}, which is not a URL. Write it as in http://127.0.0.1:4566.`;
  }
  if (GONE.test(name)) {
    return `A part of the stack is missing from ${service} (${detail}). Check AWS_REGION, or deploy the stack again.`;
  }
  if (isTransient(error)) return `${service} is busy or failing (${detail}). Run the command again later to resume.`;
  if (endpoint && '$responseBodyText' in Object(error)) {
    return `What answers at ${endpoint} is not ${service}. Correct AWS_ENDPOINT_URL.`;
  }
  return `A call to ${service} failed (${name}: ${detail}).`;
}

export function ignoreNotFound(error: unknown): undefined {
  if (statusOf(error) !== 404) throw error;
}
