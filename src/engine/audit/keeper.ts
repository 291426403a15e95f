import type { Steps } from '../../common/steps.ts';
import { clip } from '../../common/text.ts';
import { toolKey } from '../../events/digest.ts';
import type { LogEvent } from '../../events/events.ts';
import type { Keeper, KeptFindings } from '../log/event-log.ts';
import { emptyModel, fold } from '../log/fold.ts';
import { Auditor, historyWatchers } from './auditor.ts';
import { CHECKED_SIZE } from './limits.ts';
import { RULES } from './rules.ts';

/** A result's length is known without it. */
const PAYLOAD_RULES = RULES.filter(({ id, call }) => call && id !== 'output-too-long');

/** Checking a call takes as long as several of a trim's other steps. */
const ONE_CHECK = Array.from({ length: 4 }, () => undefined);

function* findingsOf(events: LogEvent[]): Steps<KeptFindings> {
  const log = { model: emptyModel(), events, droppedPayloads: 0 };
  for (const event of events) yield fold(log.model, event);
  const auditor = new Auditor(log, historyWatchers(log));
  while (!auditor.advance(() => true)) yield* ONE_CHECK;
  const kept: KeptFindings = new Map();
  for (const { key, rule, subject, count, occurrences } of auditor.findings()) {
    const { text = '', fix, source, time = 0, doc } = occurrences[0] ?? {};
    if (doc === undefined) continue;
    const { id, kind, name } = subject;
    const slot = kind === 'tool' && id.endsWith(` ${toolKey({ name, slot: 'navigator' })}`) ? 'navigator' : undefined;
    const found = { rule: rule.id, kind, name, times: count, evidence: clip(text, 1000), fix, source };
    kept.set(key, { type: 'finding-kept', time, doc, carried: true, slot, ...found });
  }
  return kept;
}

export const KEEPER: Keeper = {
  findingsOf,
  needs: (row, { json }) =>
    json.length <= CHECKED_SIZE && !row.override && PAYLOAD_RULES.some((rule) => rule.call?.(row).length),
};
