import type { CallRow, Model } from '../../model/types.ts';
import { type Entry, Ledger } from '../ledger.ts';
import { RULES } from '../rules.ts';
import { subjectIn } from '../subjects.ts';
import type { Watcher } from './watcher.ts';

const CALL_RULES = RULES.filter((rule) => rule.call);
/** Unchanged rows that are passed over between two pauses. */
const STRIDE = 4096;

/** Changes when the row does, and when the log gives up a payload, which a recording would then lack too. */
function stampOf({ revision, input, output }: CallRow): number {
  return revision * 4 + (input.dropped ? 2 : 0) + (output?.dropped ? 1 : 0);
}

/** Checks each call when it settles, and again only if it changes after that. */
export function watchCalls(model: Model): Watcher {
  const ledger = new Ledger();
  const raised = new Map<CallRow, Entry[]>();
  /** By ordinal. */
  const stamps: number[] = [];

  function check(row: CallRow): void {
    for (const entry of raised.get(row) ?? []) ledger.remove(entry);
    const { document, ordinal, time, log, name, tool } = row;
    const entries = CALL_RULES.flatMap((rule) =>
      (rule.call?.(row) ?? []).map((evidence) =>
        ledger.add(rule, subjectIn(document, 'tool', log.id, name), {
          order: ordinal,
          document,
          occurrence: { ...evidence, time, row, source: tool?.source },
        }),
      ),
    );
    if (entries.length > 0) raised.set(row, entries);
    else raised.delete(row);
  }

  return {
    *catchUp() {
      const { length } = model.made;
      for (let ordinal = 0; ordinal < length; ordinal++) {
        const row = model.made[ordinal];
        const stamp = row?.kind === 'call' ? stampOf(row) : 0;
        const isChanged = stamps[ordinal] !== stamp;
        stamps[ordinal] = stamp;
        if (isChanged && row?.kind === 'call') check(row);
        if (isChanged || ordinal % STRIDE === 0) yield;
      }
    },
    findings: () => ledger.findings(),
  };
}
