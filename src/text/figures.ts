// Counts, sizes and times, as people read them. The console’s pages use these too.

// The first use of Intl takes some 20 ms, which most commands can do without.
let times: Intl.DateTimeFormat | undefined;

export function when(time: number): string {
  times ??= new Intl.DateTimeFormat('en-GB', { dateStyle: 'medium', timeStyle: 'short', timeZone: 'UTC' });
  return `${times.format(time)} UTC`;
}

export const formatCount = (count: number): string =>
  Number.isSafeInteger(count) ? String(count).replaceAll(/\B(?=(\d{3})+$)/g, ',') : count.toLocaleString('en');

export const counted = (count: number, one: string, many = `${one}s`): string =>
  `${formatCount(count)} ${count === 1 ? one : many}`;
