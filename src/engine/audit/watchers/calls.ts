import type { CallRow, Model, Row } from '../../model/types.ts';
import type { LogEvent } from '../../../events/events.ts';
import { type GroupEntry, Occurrences } from '../occurrences.ts';
import { RULES } from '../rules.ts';
import { subjectIn } from '../subjects.ts';
import type { AuditedLog, Watcher } from './watcher.ts';

const CALL_RULES = RULES.filter((rule) => rule.call);

/** Changes when the row does, and when the log gives up a payload, which a recording would then lack too. */
function stampOf({ revision, input, output }: CallRow): number {
  return revision * 4 + (input.dropped ? 2 : 0) + (output?.dropped ? 1 : 0);
}

/** The rows that an event may have changed. */
function touchedBy(event: LogEvent, model: Model): Iterable<Row | undefined> {
  const calls = model.documents.get(event.doc)?.calls;
  if ('call' in event) return [calls?.get(event.call)];
  if (event.type === 'document-closed') return calls?.values() ?? [];
  return [];
}

/** Checks each call when it settles, and again only if it changes after that. */
export function watchCalls(log: AuditedLog): Watcher {
  // Clearing or trimming the log replaces both, and leaves these as they were.
  const { model, events } = log;
  const found = new Occurrences();
  const raised = new Map<CallRow, GroupEntry[]>();
  const stamps = new Map<Row, number>();
  let eventsSeen = 0;
  let payloadsDropped = log.droppedPayloads;

  function check(row: CallRow): void {
    if (stamps.get(row) === stampOf(row)) return;
    stamps.set(row, stampOf(row));
    for (const entry of raised.get(row) ?? []) found.remove(entry);
    const { document, ordinal, time, name, tool } = row;
    const subject = subjectIn(document, 'tool', row.log.id, name);
    const sighting = { order: ordinal, document, leadsTo: { time, row, source: tool?.source } };
    // What an override made of a call is no evidence about the tool.
    const rules = row.override ? [] : CALL_RULES;
    const entries = rules.flatMap((rule) => found.add(rule, subject, sighting, rule.call?.(row)));
    if (entries.length > 0) raised.set(row, entries);
    else raised.delete(row);
  }

  function* checkAll(rows: Iterable<Row | undefined>): Generator<void> {
    for (const row of rows) {
      if (row?.kind === 'call') check(row);
      yield;
    }
  }

  return {
    *catchUp() {
      const fresh = events.slice(eventsSeen);
      eventsSeen = events.length;
      for (const event of fresh) yield* checkAll(touchedBy(event, model));
      // A call from another frame names no row, but can change the caller of one that was taken for the agent's.
      if (fresh.some(({ type }) => type === 'call-sent')) yield* checkAll([...raised.keys()]);
      if (payloadsDropped === log.droppedPayloads) return;
      payloadsDropped = log.droppedPayloads;
      yield* checkAll(model.made.slice());
    },
    findings: () => found.findings(),
  };
}
