// The filters that an export and the console's list of pictures share.
import type { ImageRole } from '../../spider/html/images/role-names.ts';
import type { ImageRecord } from './records.ts';

export interface ImageFilters {
  role?: readonly ImageRole[];
  minWidth?: number;
  minHeight?: number;
  captioned?: boolean;
}

/** A file whose size in pixels is not known passes no limit. */
export function isLargeEnough(
  { width = 0, height = 0 }: Pick<ImageRecord, 'width' | 'height'>,
  { minWidth = 0, minHeight = 0 }: ImageFilters,
): boolean {
  return width >= minWidth && height >= minHeight;
}
