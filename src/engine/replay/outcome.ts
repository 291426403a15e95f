import { parseExact } from '../../common/exact-json.ts';
import type { Snapshot } from '../../events/values.ts';
import { isPending } from '../calls/calls.ts';
import { type Ending, endingOf } from '../calls/results.ts';
import { isWhole } from '../model/snapshots.ts';
import { surfaceOf } from '../model/surface.ts';
import type { CallRow, CallStatus, HistoryRow, Model, Resource, ValueRow } from '../model/types.ts';
import { parseState } from '../resources/values.ts';

/** What a call did, as far as that is known. A member that is absent is not compared. */
export interface Outcome extends Ending {
  status?: CallStatus;
  /** By URI, the value in which the call left each resource that it changed. */
  resources: Record<string, unknown>;
}

function isChange(row: HistoryRow): row is ValueRow {
  return row.kind === 'change';
}

/** Undefined where the value is not held in full. */
export function heldBy(resource: Resource, value: Snapshot | undefined): unknown {
  return value && isWhole(value) ? parseState(resource, value, parseExact) : undefined;
}

/** The row with the value that a resource had as a call began. */
export function rowBefore(call: CallRow, uri: string): ValueRow | undefined {
  const history = call.document.resources.get(uri)?.log.history ?? [];
  return history.findLast(
    (row): row is ValueRow =>
      'value' in row && row.value !== undefined && row.time <= call.time && row.ordinal < call.ordinal,
  );
}

export function valueBefore(call: CallRow, uri: string): unknown {
  const row = rowBefore(call, uri);
  return row && heldBy(row.resource, row.value);
}

/** The one in the frame of `call`, if it is still there. */
export function liveResource(model: Model, uri: string, call?: CallRow): Resource | undefined {
  const resource = surfaceOf(model).resources.find((live) => live.uri === uri);
  return (call?.document.open || !resource ? call?.document.resources.get(uri) : undefined) ?? resource;
}

export function liveValue(model: Model, uri: string, call?: CallRow): unknown {
  const resource = liveResource(model, uri, call);
  return resource && heldBy(resource, resource.current?.value);
}

export function outcomeOf(call: CallRow): Outcome {
  const { status, action } = call;
  const changes = [...(action.effects ?? [])].flatMap(([log, { rows }]): [string, unknown][] => {
    const last = log.ticking ? undefined : rows.findLast(isChange);
    const value = last && heldBy(last.resource, last.value);
    return value === undefined ? [] : [[log.uri, value]];
  });
  const resources = Object.fromEntries(changes);
  // A call that had not ended, or whose page went first, says nothing of how it should end.
  return isPending(call) || status === 'interrupted' ? { resources } : { status, ...endingOf(call), resources };
}
