import { isRecord, pointerSteps } from '../../../common/json.ts';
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

/** Keeps a call's input and result from breaking their schema where the real ones did not. */
export class SchemaFit {
  readonly #values: SharedValues;

  constructor(values: SharedValues) {
    this.#values = values;
  }

  /** Reshapes the placeholders that a pattern would turn down. Done for all calls before any is written. */
  prepare(snapshot: Snapshot | undefined, tool: Tool | undefined, side: Side): void {
    const schema = snapshot && tool?.definition.json.includes('"pattern":') && this.#schemaFor(snapshot, tool, side);
    if (!schema) return;
    const original = valueOf(snapshot);
    for (const part of this.#newlyBroken(schema, original, this.#values.value(original), side)) {
      for (const text of textsIn(part)) this.#values.placeholders.reshape(text);
    }
  }

  share(snapshot: Snapshot, tool: Tool | undefined, side: Side): Snapshot {
    const schema = this.#schemaFor(snapshot, tool, side);
    return this.#values.snapshot(
      snapshot,
      (original, shared) => !schema || this.#newlyBroken(schema, original, shared, side).length === 0,
    );
  }

  #schemaFor({ json }: Snapshot, tool: Tool | undefined, side: Side): unknown {
    return tool && json.length <= LARGEST_CHECKED && VALUE_KEYWORDS.test(tool.definition.json) ? tool[side] : undefined;
  }

  /** The parts of the shared value that break the schema, where the same parts of the original do not. */
  #newlyBroken(schema: unknown, original: unknown, shared: unknown, side: Side): unknown[] {
    const [before, after] = [original, shared].map((value) =>
      side === 'outputSchema' && isRecord(value) ? (value['structuredContent'] ?? value) : value,
    );
    const faults = validate(schema, after);
    if (faults.length === 0) return [];
    const known = new Set(validate(schema, before).map(({ pointer }) => this.#values.pointer(pointer, before)));
    const descend = (part: unknown, step: string): unknown => Reflect.get(Object(part), step);
    return faults
      .filter(({ pointer }) => !known.has(pointer))
      .map(({ pointer }) => pointerSteps(pointer).reduce(descend, after));
  }
}
