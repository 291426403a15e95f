import * as v from 'valibot';
import { parseDraft } from './draft.ts';

/** A draft that is damaged is lost alone. */
const draft = v.pipe(v.unknown(), v.transform(parseDraft));
/** The fields that were filled in and not stored, since they look like secrets. */
const leftOut = v.optional(v.array(v.string()));
const sets = v.pipe(
  v.array(v.object({ name: v.string(), draft, leftOut })),
  v.transform((stored) => stored.flatMap((set) => (set.draft ? [{ ...set, draft: set.draft }] : []))),
);
const record = v.object({ version: v.literal(1), draft: v.optional(draft), leftOut, sets });

/** What is kept for one tool on one origin. */
export type StoredArguments = v.InferOutput<typeof record>;
export type ArgumentSet = StoredArguments['sets'][number];

export function readStoredArguments(stored: unknown): StoredArguments {
  const parsed = v.safeParse(record, stored);
  return parsed.success ? parsed.output : { version: 1, sets: [] };
}
