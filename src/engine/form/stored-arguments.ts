import * as v from 'valibot';
import { type Draft, parseDraft } from './draft.ts';

const record = v.object({
  version: v.literal(1),
  draft: v.optional(v.unknown()),
  sets: v.array(v.object({ name: v.string(), draft: v.unknown() })),
});

export interface ArgumentSet {
  name: string;
  draft: Draft;
}

/** What is kept for one tool on one origin. */
export interface StoredArguments {
  version: 1;
  draft?: Draft;
  sets: ArgumentSet[];
}

export function readStoredArguments(stored: unknown): StoredArguments {
  const parsed = v.safeParse(record, stored);
  if (!parsed.success) return { version: 1, sets: [] };
  const sets = parsed.output.sets.flatMap(({ name, draft: storedDraft }) => {
    const draft = parseDraft(storedDraft);
    return draft ? [{ name, draft }] : [];
  });
  return { version: 1, draft: parseDraft(parsed.output.draft), sets };
}
