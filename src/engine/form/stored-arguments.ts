import * as v from 'valibot';
import type { Input } from './input.ts';

const shape = v.optional(v.pipe(v.number(), v.integer()));
const input: v.GenericSchema<Input> = v.lazy(() =>
  v.variant('kind', [
    v.looseObject({ kind: v.literal('blank'), shape }),
    v.looseObject({ kind: v.literal('literal'), value: v.nullable(v.boolean()) }),
    v.looseObject({ kind: v.picklist(['string', 'number', 'json']), text: v.string(), shape }),
    v.looseObject({ kind: v.literal('array'), items: v.array(input), shape }),
    v.looseObject({ kind: v.literal('object'), entries: v.array(v.looseObject({ key: v.string(), input })), shape }),
  ]),
);
const form = v.object({ mode: v.literal('form'), input });
const json = v.object({ mode: v.literal('json'), text: v.string(), input: v.fallback(v.optional(input), undefined) });
/** A draft that is damaged is lost alone. */
const draft = v.fallback(v.optional(v.variant('mode', [form, json])), undefined);
/** The fields that were filled in and not stored, since they look like secrets. */
const leftOut = v.optional(v.array(v.string()));
const sets = v.pipe(
  v.array(v.object({ name: v.string(), draft, leftOut })),
  v.transform((stored) => stored.flatMap((set) => (set.draft ? [{ ...set, draft: set.draft }] : []))),
);
const record = v.object({ version: v.literal(1), draft, leftOut, sets });

/** What is kept for one tool on one origin. */
export type StoredArguments = v.InferOutput<typeof record>;
export type ArgumentSet = StoredArguments['sets'][number];

export function readStoredArguments(stored: unknown): StoredArguments {
  const parsed = v.safeParse(record, stored);
  return parsed.success ? parsed.output : { version: 1, sets: [] };
}
