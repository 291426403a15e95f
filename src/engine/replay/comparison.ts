import { scalarText } from '../../common/exact-json.ts';
import { parseJson } from '../../common/json.ts';
import type { CallRow, Model } from '../model/types.ts';
import { liveValue, type Outcome, outcomeOf, valueBefore } from './outcome.ts';
import type { Step } from './steps.ts';
import { forEachLeaf } from './values.ts';

export interface Comparison {
  call: CallRow;
  /** What was recorded, with the recorded value of any further resource that the replay changed. */
  expected: Outcome;
  actual: Outcome;
}

/** Adds a call's arguments to those that must come back exactly, whatever they look like. */
export function addGiven(given: Set<string>, input: string): void {
  forEachLeaf(parseJson(input), (leaf) => given.add(scalarText(leaf) ?? ''));
}

/** Whether a call that leaves the page is heard to return first is a race, so there may be no ending to compare. */
export function isUnheard(call: CallRow, navigates: Step['navigates']): boolean {
  return navigates !== undefined && outcomeOf(call).status === undefined;
}

export function recordedOutcome({ call, isUnknown, overMcp }: Step): Outcome {
  const outcome = outcomeOf(call);
  // Each way of calling has words of its own for a tool that is not there.
  return isUnknown && !overMcp ? { status: 'threw', resources: {} } : outcome;
}

/** Resources are compared by the value they are left with, for each one that either run changed. */
export function pairOutcomes(step: Step, call: CallRow, model: Model): Comparison {
  const [recorded, replayed] = [recordedOutcome(step), outcomeOf(call)];
  const further = step.isSettled ? Object.keys(replayed.resources) : [];
  const uris = [...new Set([...Object.keys(recorded.resources), ...further])];
  const valuesOf = ({ resources }: Outcome, otherwise: (uri: string) => unknown): Outcome['resources'] =>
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
