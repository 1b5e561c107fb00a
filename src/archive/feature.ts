import type { Feature, FeatureContext } from '../runner/feature.ts';

export function archiveFeatures(_context: FeatureContext): Feature[] {
  return [];
}
