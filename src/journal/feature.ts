import type { Feature, FeatureContext } from '../runner/feature.ts';

export function journalFeatures(_context: FeatureContext): Feature[] {
  return [];
}
