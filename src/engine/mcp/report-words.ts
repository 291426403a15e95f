// What the panel's checker and the `message` command both say of a report.
import { plural } from '../../common/format.ts';
import type { TextReport } from './check-text.ts';
import { TEXT_ERRORS } from './limits.ts';

export const STOPPED_AT_ERRORS = `Checking stopped at the limit of ${plural(TEXT_ERRORS, 'error')}.`;

/** The text was past a limit, so none of it was checked. */
export function isRefused({ stopped }: TextReport): boolean {
  return stopped === 'size' || stopped === 'depth';
}

/** Such as `['2 errors', '1 warning']`. */
export function faultCounts({ counts }: TextReport): string[] {
  const byNoun = Object.entries({ error: counts.errors, warning: counts.warnings });
  return byNoun.flatMap(([noun, count]) => (count > 0 ? plural(count, noun) : []));
}

export function unlistedFaults({ counts, faults }: TextReport): number {
  return counts.errors + counts.warnings - faults.length;
}
