export type LogLevel = 'debug' | 'info' | 'warn' | 'error';

export type Logger = Record<LogLevel, (message: string, fields?: Record<string, unknown>) => void>;

export interface LogLine {
  level: LogLevel;
  message: string;
  [field: string]: unknown;
}

export type LogSink = (line: LogLine) => void;

/** `context` goes on every line. A field may stand in for its URL, but not for its crawl, whose log takes the line. */
export function createLogger(sink: LogSink, context: Record<string, unknown> = {}): Logger {
  const at =
    (level: LogLevel): Logger[LogLevel] =>
    (message, fields) =>
      sink({ ...context, ...fields, ...('crawl' in context && { crawl: context.crawl }), level, message });
  return { debug: at('debug'), info: at('info'), warn: at('warn'), error: at('error') };
}

const LEVELS: LogLevel[] = ['debug', 'info', 'warn', 'error'];

export function atLeast(least: LogLevel, sink: LogSink): LogSink {
  return (line) => {
    if (LEVELS.indexOf(line.level) >= LEVELS.indexOf(least)) sink(line);
  };
}
