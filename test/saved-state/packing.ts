import { execFileSync } from 'node:child_process';
import { mkdirSync, readdirSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { SendMessageCommand, type SendMessageBatchRequestEntry } from '@aws-sdk/client-sqs';
import { PutItemCommand } from '@aws-sdk/client-dynamodb';
import { PutObjectCommand } from '@aws-sdk/client-s3';
import type { bareStack } from '../support/bare-stack.ts';

export type Stack = Awaited<ReturnType<typeof bareStack>>;
export type SavedMessage = Omit<SendMessageBatchRequestEntry, 'Id'>;

export function pack(folder: string, archive: string) {
  mkdirSync(join(archive, '..'), { recursive: true });
  execFileSync('tar', ['--owner=0', '--group=0', '--numeric-owner', '-czf', archive, '-C', folder, '.']);
}

export function unpack(archive: string, folder: string) {
  mkdirSync(folder, { recursive: true });
  execFileSync('tar', ['-xzf', archive, '-C', folder]);
}

export const filesUnder = (folder: string) =>
  readdirSync(folder, { recursive: true, encoding: 'utf8' }).filter((name) => statSync(join(folder, name)).isFile());

/** From `table.json` (DynamoDB's own JSON), `messages.json` and `bucket/`. Delays have passed by now. */
export async function restoreStack(folder: string, { resources, dynamo, s3, sqs }: Stack) {
  const read = (name: string) =>
    JSON.parse(readFileSync(join(folder, name), 'utf8'), (key, value) =>
      key === 'B' ? Buffer.from(value, 'base64') : value,
    );
  for (const Item of read('table.json')) await dynamo.send(new PutItemCommand({ TableName: resources.table, Item }));
  for (const Key of filesUnder(join(folder, 'bucket'))) {
    const Body = readFileSync(join(folder, 'bucket', Key));
    await s3.send(new PutObjectCommand({ Bucket: resources.bucket, Key, Body }));
  }
  for (const message of read('messages.json') as SavedMessage[]) {
    const QueueUrl = message.MessageGroupId ? resources.queueUrl : resources.timerQueueUrl;
    await sqs.send(new SendMessageCommand({ ...message, QueueUrl, DelaySeconds: undefined }));
  }
}
