export type BilledService = 'dynamodb' | 'sqs' | 's3' | 'lambda';

/** US dollars for a million of each unit in us-east-1, before free tiers. See docs/reference/capacity.md. */
const PRICES = {
  readUnits: { service: 'dynamodb', dollars: 0.125 },
  writeUnits: { service: 'dynamodb', dollars: 0.625 },
  fifoRequests: { service: 'sqs', dollars: 0.5 },
  timerRequests: { service: 'sqs', dollars: 0.4 },
  /** Listings too. */
  puts: { service: 's3', dollars: 5 },
  gets: { service: 's3', dollars: 0.4 },
  /** Kept for one month. */
  storedBytes: { service: 's3', dollars: 0.023 / 1024 ** 3 / 1e-6 },
  invocations: { service: 'lambda', dollars: 0.2 },
  armGbSeconds: { service: 'lambda', dollars: 13.33 },
  x86GbSeconds: { service: 'lambda', dollars: 16.67 },
} as const satisfies Record<string, { service: BilledService; dollars: number }>;

/** Lambda gives a whole core at this size, and a share of one below it. */
export const MB_FOR_A_CORE = 1769;

export type Unit = keyof typeof PRICES;
export type Units = Partial<Record<Unit, number>>;

export const UNITS = Object.keys(PRICES) as Unit[];

export function dollarsFor(units: Units, service?: BilledService): number {
  const billed = UNITS.filter((unit) => PRICES[unit].service === (service ?? PRICES[unit].service));
  return billed.reduce((sum, unit) => sum + (units[unit] ?? 0) * PRICES[unit].dollars, 0) / 1e6;
}

export function addUnits(total: Record<string, number>, units: Units, share = 1): void {
  for (const [unit, amount] of Object.entries(units)) if (amount > 0) total[unit] = (total[unit] ?? 0) + amount * share;
}
