// Folds the findings that a recording carries because its events cannot prove them.
import { memoize } from '../../common/maps.ts';
import { toolKey } from '../../events/digest.ts';
import type { EventOf } from '../../events/events.ts';
import { addEntry, subjectIn } from '../model/findings.ts';
import { type FoldContext, idWithin } from '../model/rows.ts';
import type { FindingEntry, Model, ResourceFinding } from '../model/types.ts';
import { isResourceFinding } from '../resources/finding-guide.ts';
import { resourceLogFor } from '../resources/resources.ts';

const placesIn = memoize(({ made, messages }: Model) => ({
  rows: new Map(made.map((row) => [row.id, row])),
  messages: new Map(messages.map((message) => [message.id, message])),
}));

export function foldAudited({ model }: FoldContext): void {
  model.findings.clear();
  model.isAudited = true;
}

export function foldFindingKept({ model, document, event }: FoldContext<EventOf<'finding-kept'>>): void {
  const { rule, kind, name, times, fix, pointer, severity, source, time, event: eventId = event.id } = event;
  const text = event.evidence || 'The recording does not hold the evidence.';
  const subject =
    kind === 'connection'
      ? subjectIn(undefined, kind, name, name)
      : subjectIn(document, kind, idWithin(document, kind === 'tool' ? toolKey(event) : name), name);
  const { rows, messages } = model.isAudited ? placesIn(model) : {};
  const row = rows?.get(eventId);
  const cause = row && 'cause' in row && row.kind !== 'registration' ? row.cause?.row : row;
  const seen = { rule, subject, eventId, document, times, text, fix, pointer, severity, source, time, row };
  const entry: FindingEntry = {
    ...seen,
    call: cause?.kind === 'call' ? cause : undefined,
    message: messages?.get(eventId),
    holds: event.ended ? () => false : undefined,
  };
  if (!isResourceFinding(rule)) return void addEntry(model.findings, entry);
  const raised = row && 'findings' in row ? row.findings.find((finding) => finding.rule === rule) : undefined;
  const { action, evidence = [] } = raised ?? {};
  const log = resourceLogFor(model, document, name);
  addEntry<ResourceFinding>(model.findings, { ...entry, rule, log, action, evidence, text: raised ? '' : text });
}
