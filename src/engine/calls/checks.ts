import { dig, isRecord } from '../../common/json.ts';
import type { Snapshot } from '../../events/values.ts';
import { isWhole, valueOf } from '../model/snapshots.ts';
import type { CallRow } from '../model/types.ts';
import type { Problem } from '../schema/explain.ts';
import { validate } from '../schema/validate.ts';
import { isEnvelope } from './envelope.ts';

/** Checking more than this would freeze the panel. */
const LARGEST_CHECKED = 500_000;

const verdicts = new WeakMap<Snapshot, Problem[]>();

function check(snapshot: Snapshot | undefined, problemsOf: (value: unknown) => Problem[]): Problem[] {
  if (!snapshot) return [];
  const known = verdicts.get(snapshot);
  if (known) return known;
  const value = isWhole(snapshot) && snapshot.json.length <= LARGEST_CHECKED ? valueOf(snapshot) : undefined;
  const problems = value === undefined ? [] : problemsOf(value);
  verdicts.set(snapshot, problems);
  return problems;
}

/** How a call's input breaks the schema that its tool had at the time. */
export function inputProblems({ tool, input, fromFields }: CallRow): Problem[] {
  // Input read back from a form's fields is not what the caller sent.
  if (fromFields || !isRecord(tool?.inputSchema)) return [];
  return check(input, (value) => validate(tool.inputSchema, value));
}

/** How a successful result breaks its tool's `outputSchema`. */
export function outputProblems({ tool, output, status }: CallRow): Problem[] {
  if (status !== 'ok' || !isRecord(tool?.outputSchema)) return [];
  return check(output, (value) => {
    if (isRecord(value) && 'structuredContent' in value) return validate(tool.outputSchema, value['structuredContent']);
    const problems = validate(tool.outputSchema, value);
    // A schema that describes the envelope itself is met by it.
    const isDescribed = problems.length === 0 && dig(tool.outputSchema, 'properties', 'content') !== undefined;
    return isEnvelope(value) && !isDescribed
      ? [{ pointer: '', message: 'The result has no structuredContent.' }]
      : problems;
  });
}
