import { parseExact, scalarText } from '../../common/exact-json.ts';
import { parseJson } from '../../common/json.ts';
import type { Snapshot } from '../../events/values.ts';
import { isPending } from '../calls/calls.ts';
import { type Ending, endingOf } from '../calls/results.ts';
import { isWhole } from '../model/snapshots.ts';
import { surfaceOf } from '../model/surface.ts';
import type { CallRow, CallStatus, HistoryRow, Model, Resource, ValueRow } from '../model/types.ts';
import { parseState } from '../resources/values.ts';
import type { ReplayStep } from './steps.ts';
import { forEachLeaf } from './values.ts';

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

export function callOutcome(call: CallRow): CallOutcome {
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

export interface Comparison {
  call: CallRow;
  /** What was recorded, with the recorded value of any further resource that the replay changed. */
  expected: CallOutcome;
  actual: CallOutcome;
}

/** Adds a call's arguments to those that must come back exactly, whatever they look like. */
export function addGiven(given: Set<string>, input: string): void {
  forEachLeaf(parseJson(input), (leaf) => given.add(scalarText(leaf) ?? ''));
}

/** Whether a call that leaves the page is heard to return first is a race, so there may be no ending to compare. */
export function isUnheard(call: CallRow, navigates: ReplayStep['navigates']): boolean {
  return navigates !== undefined && callOutcome(call).status === undefined;
}

export function recordedOutcome({ call, isUnknown, overMcp }: ReplayStep): CallOutcome {
  const outcome = callOutcome(call);
  // Each way of calling has words of its own for a tool that is not there.
  return isUnknown && !overMcp ? { status: 'threw', resources: {} } : outcome;
}

/** Resources are compared by the value they are left with, for each one that either run changed. */
export function pairOutcomes(step: ReplayStep, call: CallRow, model: Model): Comparison {
  const [recorded, replayed] = [recordedOutcome(step), callOutcome(call)];
  const further = step.isSettled ? Object.keys(replayed.resources) : [];
  const uris = [...new Set([...Object.keys(recorded.resources), ...further])];
  const valuesOf = ({ resources }: CallOutcome, otherwise: (uri: string) => unknown): CallOutcome['resources'] =>
    Object.fromEntries(
      uris
        .map((uri): [string, unknown] => [uri, Object.hasOwn(resources, uri) ? resources[uri] : otherwise(uri)])
        .filter(([, value]) => value !== undefined),
    );
  const ending = isUnheard(call, step.navigates) ? {} : recorded;
  return {
    call,
    expected: { ...ending, resources: valuesOf(recorded, (uri) => valueBefore(step.call, uri)) },
    actual: { ...replayed, status: call.status, resources: valuesOf(replayed, (uri) => liveValue(model, uri, call)) },
  };
}
