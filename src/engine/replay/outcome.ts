import { parseExact } from '../../common/exact-json.ts';
import { isPending } from '../calls/calls.ts';
import { type Ending, endingOf } from '../calls/results.ts';
import { isWhole } from '../model/snapshots.ts';
import { surfaceOf } from '../model/surface.ts';
import type { CallRow, CallStatus, HistoryRow, Model, Resource, ValueRow } from '../model/types.ts';
import { parseState } from '../resources/values.ts';

/** What a call did, as far as that is known. A member that is absent is not compared. */
export interface CallOutcome extends Ending {
  status?: CallStatus;
  /** By URI, the value in which the call left each resource that it changed. */
  resources: Record<string, unknown>;
}

function isChange(row: HistoryRow): row is ValueRow {
  return row.kind === 'change';
}

/** Undefined where the value is not held in full. */
export function valueIn(row: ValueRow | undefined): unknown {
  return row?.value && isWhole(row.value) ? parseState(row.resource, row.value, parseExact) : undefined;
}

/** By URI, the row with the value that each resource of its document had as a call began. */
export function rowsBefore(call: CallRow): Map<string, ValueRow> {
  const isBefore = (row: HistoryRow): row is ValueRow =>
    'value' in row && row.value !== undefined && row.time <= call.time && row.ordinal < call.ordinal;
  const rows = [...call.document.resources.values()].flatMap(({ log }) => log.history.findLast(isBefore) ?? []);
  return new Map(rows.filter((row) => row.document === call.document).map((row) => [row.resource.uri, row]));
}

/** The one in the frame of `call`, if it is still there. */
export function liveResource(model: Model, uri: string, call?: CallRow): Resource | undefined {
  const resource = surfaceOf(model).resources.find((live) => live.uri === uri);
  return (call?.document.open || !resource ? call?.document.resources.get(uri) : undefined) ?? resource;
}

export function liveValue(model: Model, uri: string, call?: CallRow): unknown {
  return valueIn(liveResource(model, uri, call)?.current);
}

export function callOutcome(call: CallRow): CallOutcome {
  const { status, action } = call;
  const changes = [...(action.effects ?? [])].flatMap(([log, { rows }]): [string, unknown][] => {
    const value = log.ticking ? undefined : valueIn(rows.findLast(isChange));
    return value === undefined ? [] : [[log.uri, value]];
  });
  const resources = Object.fromEntries(changes);
  // A call that had not ended, or whose page went first, says nothing of how it should end.
  return isPending(call) || status === 'interrupted' ? { resources } : { status, ...endingOf(call), resources };
}
