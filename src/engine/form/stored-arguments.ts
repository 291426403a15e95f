import * as v from 'valibot';
import { type Draft, parseDraft } from './draft.ts';

const leftOut = v.optional(v.array(v.string()));
const record = v.object({
  version: v.literal(1),
  draft: v.optional(v.unknown()),
  leftOut,
  sets: v.array(v.object({ name: v.string(), draft: v.unknown(), leftOut })),
});

export interface ArgumentSet {
  name: string;
  draft: Draft;
  /** The fields that were filled in and not stored, since they look like secrets. */
  leftOut?: string[];
}

/** What is kept for one tool on one origin. */
export interface StoredArguments {
  version: 1;
  draft?: Draft;
  leftOut?: string[];
  sets: ArgumentSet[];
}

export function readStoredArguments(stored: unknown): StoredArguments {
  const parsed = v.safeParse(record, stored);
  if (!parsed.success) return { version: 1, sets: [] };
  const sets = parsed.output.sets.flatMap((set) => {
    const draft = parseDraft(set.draft);
    return draft ? [{ ...set, draft }] : [];
  });
  return { ...parsed.output, draft: parseDraft(parsed.output.draft), sets };
}
