import { dig, isRecord } from '../../common/json.ts';
import { getOrCreate } from '../../common/maps.ts';
import type { Snapshot } from '../../events/values.ts';
import { isWhole, valueOf } from '../model/snapshots.ts';
import type { CallRow } from '../model/types.ts';
import type { Problem } from '../schema/explain.ts';
import { checkValue, type Validation } from '../schema/validate.ts';
import { isEnvelope } from './results.ts';

/** Checking more than this would freeze the panel. */
const LARGEST_CHECKED = 500_000;

const NO_FAULT: Validation = { problems: [], unchecked: [] };
const validations = new WeakMap<Snapshot, Validation>();

function check(snapshot: Snapshot | undefined, judge: (value: unknown) => Validation): Validation {
  if (!snapshot || snapshot.shared) return NO_FAULT;
  return getOrCreate(validations, snapshot, () => {
    const value = isWhole(snapshot) && snapshot.json.length <= LARGEST_CHECKED ? valueOf(snapshot) : undefined;
    return value === undefined ? NO_FAULT : judge(value);
  });
}

/** A result, bare or in MCP's envelope, against a tool's `outputSchema`. */
export function checkResult(outputSchema: unknown, value: unknown): Validation {
  if (!isRecord(outputSchema)) return NO_FAULT;
  if (isRecord(value) && 'structuredContent' in value) return checkValue(outputSchema, value['structuredContent']);
  const validation = checkValue(outputSchema, value);
  // A schema that describes the envelope itself is met by it.
  const isDescribed = validation.problems.length === 0 && dig(outputSchema, 'properties', 'content') !== undefined;
  return isEnvelope(value) && !isDescribed
    ? { problems: [{ pointer: '', message: 'The result has no structuredContent.' }], unchecked: [] }
    : validation;
}

function inputValidation({ tool, input, fromFields }: CallRow): Validation {
  // Input read back from a form's fields is not what the caller sent.
  if (fromFields || !isRecord(tool?.inputSchema)) return NO_FAULT;
  return check(input, (value) => checkValue(tool.inputSchema, value));
}

function outputValidation({ tool, output, status }: CallRow): Validation {
  if (status !== 'ok' || !isRecord(tool?.outputSchema)) return NO_FAULT;
  return check(output, (value) => checkResult(tool.outputSchema, value));
}

/** How a call's input breaks the schema that its tool had at the time. */
export function inputProblems(row: CallRow): Problem[] {
  return inputValidation(row).problems;
}

/** How a successful result breaks its tool's `outputSchema`. */
export function outputProblems(row: CallRow): Problem[] {
  return outputValidation(row).problems;
}

/** The parts of a call's input and result that could not be checked in time. */
export function uncheckedParts(row: CallRow): Problem[] {
  return [...inputValidation(row).unchecked, ...outputValidation(row).unchecked];
}
