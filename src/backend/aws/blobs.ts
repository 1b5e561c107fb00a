import { GetObjectCommand, ListObjectsV2Command, PutObjectCommand, type S3Client } from '@aws-sdk/client-s3';
import type { Blobs } from '../ports.ts';
import { caller, type Patience } from './call.ts';
import { nameOf, statusOf } from './faults.ts';
import { readBody } from './s3.ts';

/** An upload shows no progress, so it is given the time that it would take at 50 kB a second. */
const SLOWEST_BYTES_PER_MS = 50;

export function s3Blobs(client: S3Client, Bucket: string, patience: Patience): Blobs {
  const call = caller('S3', patience);
  return {
    async put(Key, Body, ContentType) {
      const input = { Bucket, Key, Body, ContentType: safeHeader(ContentType), IfNoneMatch: '*' };
      await call(
        async (attempt) => {
          try {
            await client.send(new PutObjectCommand(input), attempt);
          } catch (error) {
            const exists = statusOf(error) === 412;
            if (!exists) throw error;
          }
        },
        { extraMs: Body.length / SLOWEST_BYTES_PER_MS },
      );
    },

    get: (Key) =>
      call(async (attempt) => {
        try {
          return await readBody(await client.send(new GetObjectCommand({ Bucket, Key }), attempt), attempt);
        } catch (error) {
          if (nameOf(error) === 'NoSuchKey') return undefined;
          throw error;
        }
      }),

    async *list(Prefix, StartAfter) {
      let token: string | undefined;
      do {
        const input = { Bucket, Prefix, StartAfter, ContinuationToken: token };
        const page = await call((attempt) => client.send(new ListObjectsV2Command(input), attempt));
        for (const { Key } of page.Contents ?? []) yield Key!;
        token = page.NextContinuationToken;
      } while (token);
    },

    locate: (key) => `s3://${Bucket}/${key}`,
  };
}

/** A content type may come from the web, and one that cannot be signed must not fail the worker. */
function safeHeader(value: string | undefined): string | undefined {
  return value && /^[ -~]{1,255}$/.test(value) ? value : undefined;
}
