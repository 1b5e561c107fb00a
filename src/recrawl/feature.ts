import type { Feature, FeatureContext } from '../runner/feature.ts';

export function recrawlFeatures(_context: FeatureContext): Feature[] {
  return [];
}
