import type { LogLine } from '../../spider/logger.ts';
import { messageOf } from '../../util/errors.ts';

/** A spider may log anything, and only plain data crosses to another thread. */
export function transferable(line: LogLine): LogLine {
  const plain = { level: line.level, url: line.url, message: messageOf(line.message) };
  try {
    return { ...(JSON.parse(JSON.stringify(line)) as object), ...plain };
  } catch {
    return plain;
  }
}
