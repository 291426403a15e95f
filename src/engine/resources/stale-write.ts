import { memoize } from '../../common/maps.ts';
import type { CallRow, ResourceLog, ToolLog, ValueRow } from '../model/types.ts';
import { raiseOnce } from './findings.ts';

/** For each resource and tool, the call that began last among those proven to have changed it. */
const newestWriters = memoize<ResourceLog, Map<ToolLog, CallRow>>(() => new Map());

export function checkStaleWrite(row: ValueRow): void {
  const call = row.link === 'proven' ? row.cause?.row : undefined;
  // An overridden call is no evidence about its tool.
  if (call?.kind !== 'call' || call.override) return;
  const writers = newestWriters(row.resource.log);
  const newest = writers.get(call.log);
  if (newest?.document !== call.document || newest.number <= call.number) return void writers.set(call.log, call);
  call.overtakenBy = newest;
  raiseOnce('stale-write', row, call.action);
}
