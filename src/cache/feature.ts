import type { Feature, FeatureContext } from '../runner/feature.ts';

export function cacheFeatures(_context: FeatureContext): Feature[] {
  return [];
}
