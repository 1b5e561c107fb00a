// Counts, sizes and times, as people read them. The console’s pages use these too.

const TIME = new Intl.DateTimeFormat('en-GB', { dateStyle: 'medium', timeStyle: 'short', timeZone: 'UTC' });

export function when(time: number): string {
  return `${TIME.format(time)} UTC`;
}
