import { surfaceOf } from '../model/surface.ts';
import type { CallRow, Model } from '../model/types.ts';
import { heldBy, type Outcome, outcomeOf } from './outcome.ts';
import type { Step } from './steps.ts';

export interface Comparison {
  call: CallRow;
  /** What was recorded, with the recorded value of any further resource that the replay changed. */
  expected: Outcome;
  actual: Outcome;
}

/** What the resource held in the recording once this call was over. */
function recordedValue({ call }: Step, uri: string): unknown {
  const history = call.document.resources.get(uri)?.log.history ?? [];
  const last = history.findLast((row) => 'value' in row && row.time <= call.time);
  return last && 'value' in last ? heldBy(last) : undefined;
}

function liveValue(model: Model, call: CallRow, uri: string): unknown {
  const resource = surfaceOf(model).resources.find((live) => live.uri === uri);
  const own = call.document.open || !resource ? call.document.resources.get(uri) : undefined;
  const current = (own ?? resource)?.current;
  return current && heldBy(current);
}

/** Resources are compared by the value they are left with, for each one that either run changed. */
export function compare(step: Step, call: CallRow, model: Model): Comparison {
  const [recorded, replayed] = [outcomeOf(step.call), outcomeOf(call)];
  const further = step.isSettled ? Object.keys(replayed.resources) : [];
  const uris = [...new Set([...Object.keys(recorded.resources), ...further])];
  const valuesOf = ({ resources }: Outcome, otherwise: (uri: string) => unknown): Outcome['resources'] =>
    Object.fromEntries(
      uris
        .map((uri): [string, unknown] => [uri, Object.hasOwn(resources, uri) ? resources[uri] : otherwise(uri)])
        .filter(([, value]) => value !== undefined),
    );
  // Whether a call that leaves the page is heard to return first is a race.
  const ending = replayed.status === undefined && step.navigates ? {} : recorded;
  return {
    call,
    expected: { ...ending, resources: valuesOf(recorded, (uri) => recordedValue(step, uri)) },
    actual: { ...replayed, status: call.status, resources: valuesOf(replayed, (uri) => liveValue(model, call, uri)) },
  };
}
