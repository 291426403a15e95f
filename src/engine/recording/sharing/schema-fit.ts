// Keeps a call's input and result from breaking their schema where the real ones did not.
import { dig, isRecord, pointerSteps } from '../../../common/json.ts';
import { LARGEST_CHECKED } from '../../calls/checks.ts';
import type { Snapshot } from '../../../events/values.ts';
import { valueOf } from '../../model/snapshots.ts';
import type { Tool } from '../../model/types.ts';
import { validate } from '../../schema/validate.ts';
import { textsIn } from './private-words.ts';
import type { SharedValues } from './values.ts';

/** Placeholders pass or fail as their values do under every keyword but these. */
const VALUE_KEYWORDS =
  /"(?:pattern|patternProperties|propertyNames|multipleOf|minimum|maximum|exclusiveM..imum|m..Length)":/;

export type Side = 'inputSchema' | 'outputSchema';

function schemaFor({ json }: Snapshot, tool: Tool | undefined, side: Side): unknown {
  return tool && json.length <= LARGEST_CHECKED && VALUE_KEYWORDS.test(tool.definition.json) ? tool[side] : undefined;
}

/** The parts of the shared value that break the schema, where the same parts of the original do not. */
function newlyBroken(values: SharedValues, schema: unknown, original: unknown, shared: unknown, side: Side): unknown[] {
  const [before, after] = [original, shared].map((value) =>
    side === 'outputSchema' && isRecord(value) ? (value['structuredContent'] ?? value) : value,
  );
  const faults = validate(schema, after);
  if (faults.length === 0) return [];
  const known = new Set(validate(schema, before).map(({ pointer }) => values.pointer(pointer, before)));
  return faults.filter(({ pointer }) => !known.has(pointer)).map(({ pointer }) => dig(after, ...pointerSteps(pointer)));
}

/** Reshapes the placeholders that a pattern would turn down. Done for all calls before any is written. */
export function fitPatterns(values: SharedValues, tool: Tool | undefined, side: Side, snapshot?: Snapshot): void {
  const schema = snapshot && tool?.definition.json.includes('"pattern":') && schemaFor(snapshot, tool, side);
  if (!schema) return;
  const original = valueOf(snapshot);
  const broken = newlyBroken(values, schema, original, values.value(original), side);
  for (const text of textsIn(broken)) values.placeholders.reshape(text);
}

export function shareFitting(values: SharedValues, tool: Tool | undefined, side: Side, snapshot: Snapshot): Snapshot {
  const schema = schemaFor(snapshot, tool, side);
  return values.snapshot(
    snapshot,
    (original, shared) => !schema || newlyBroken(values, schema, original, shared, side).length === 0,
  );
}
