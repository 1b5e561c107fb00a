import type { Feature, FeatureContext } from '../runner/feature.ts';

export function renderFeatures(_context: FeatureContext): Feature[] {
  return [];
}
