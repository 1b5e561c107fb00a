import { S3Client, type GetObjectCommandOutput } from '@aws-sdk/client-s3';
import type { Attempt } from './call.ts';
import { clientConfig, customEndpoint } from './config.ts';
import { metered } from './meter.ts';
import { bucketBill } from './units.ts';

export function createS3Client(): S3Client {
  // An emulator has no host name for each bucket.
  const forcePathStyle = customEndpoint('S3') !== undefined;
  return metered(new S3Client({ ...clientConfig(), forcePathStyle, followRegionRedirects: true }), bucketBill);
}

/** Reads within the attempt, so that a body that stalls or breaks off is fetched again. */
export async function readBody({ Body }: GetObjectCommandOutput, attempt: Attempt): Promise<Buffer> {
  const chunks: Uint8Array[] = [];
  for await (const chunk of Body as AsyncIterable<Uint8Array>) {
    chunks.push(chunk);
    attempt.progress();
  }
  return Buffer.concat(chunks);
}
