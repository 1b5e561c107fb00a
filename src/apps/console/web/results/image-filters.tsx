import type { ReactNode } from 'react';
import { IMAGE_ROLES } from '../../../../spider/html/images/role-names.ts';
import { useParameters } from '../use-parameters.ts';
import { AT_START } from './use-pages.ts';

const NO_FILTERS = { role: '', size: '', captioned: '' };
const SIDES = ['100', '200', '512', '1024'];

/** The filters of the pictures, as the API takes them, and the controls that set them. */
export function useImageFilters(): { query: object; isFiltered: boolean; controls: ReactNode } {
  const [{ role, size, captioned, search }, setParameters] = useParameters({ ...AT_START, ...NO_FILTERS });
  const change = (changes: Partial<typeof NO_FILTERS>): void => setParameters({ ...AT_START, search, ...changes });
  const controls = (
    <>
      <select aria-label="Role" value={role} onChange={(event) => change({ role: event.target.value })}>
        <option value="">Any role</option>
        {IMAGE_ROLES.map((one) => (
          <option key={one} value={one}>
            {one[0]!.toUpperCase() + one.slice(1)}
          </option>
        ))}
      </select>
      <select aria-label="Size" value={size} onChange={(event) => change({ size: event.target.value })}>
        <option value="">Any size</option>
        {SIDES.map((side) => (
          <option key={side} value={side}>
            From {side} × {side}
          </option>
        ))}
      </select>
      <label className="checkbox">
        <input
          type="checkbox"
          checked={Boolean(captioned)}
          onChange={(event) => change({ captioned: event.target.checked ? 'true' : '' })}
        />
        With a caption
      </label>
    </>
  );
  const query = { role, minWidth: size, minHeight: size, captioned };
  return { query, isFiltered: Boolean(role || size || captioned), controls };
}
