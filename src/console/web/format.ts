const SPANS = [
  ['day', 86_400_000],
  ['hour', 3_600_000],
  ['minute', 60_000],
] as const;

export const capitalised = (text: string): string => text.charAt(0).toUpperCase() + text.slice(1);

export function formatBytes(bytes: number): string {
  const power = Math.min(4, Math.floor(Math.log10(Math.max(1, bytes)) / 3));
  return `${Number((bytes / 1000 ** power).toPrecision(3))} ${['B', 'kB', 'MB', 'GB', 'TB'][power]}`;
}

export function formatDuration(ms: number): string {
  const seconds = Math.round(ms / 1000);
  if (seconds < 60) return `${seconds} s`;
  const minutes = Math.floor(seconds / 60);
  return minutes < 60 ? `${minutes} min ${seconds % 60} s` : `${Math.floor(minutes / 60)} h ${minutes % 60} min`;
}

export const formatTime = (at: number | string): string =>
  new Date(at).toLocaleString('en-GB', { dateStyle: 'medium', timeStyle: 'medium' });

/** As in "3 minutes ago" or "in 2 days". */
export function formatRelative(at: number | string): string {
  const ms = new Date(at).getTime() - Date.now();
  const [unit, length] = SPANS.find(([, span]) => Math.abs(ms) >= span) ?? [];
  if (!unit) return ms > 0 ? 'within a minute' : 'just now';
  return new Intl.RelativeTimeFormat('en').format(Math.round(ms / length!), unit);
}
