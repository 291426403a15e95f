import { memoize } from '../../common/maps.ts';
import { DOCUMENT_OBSTACLES, obstacleKey, toolKey } from '../../events/digest.ts';
import type { EventOf, LogEvent } from '../../events/events.ts';
import { type CallProgress, foldCallProgress, foldCallSent, foldCallStart, foldPageData } from '../calls/calls.ts';
import { foldPageSettled, foldPageText } from '../calls/page-change.ts';
import { foldToolAdded, foldToolRejected, foldToolRemoved, toolLogFor } from '../calls/tools.ts';
import { beginAction, finishAction, holdAction } from '../model/actions.ts';
import { addEntry, subjectIn } from '../model/findings.ts';
import { addGap, type FoldContext, idWithin } from '../model/rows.ts';
import type { FindingEntry, Model, ResourceFinding } from '../model/types.ts';
import { isResourceFinding } from '../resources/finding-guide.ts';
import { RESOURCE_FOLDS, resourceLogFor, reviewChanges } from '../resources/resources.ts';
import { documentOf, foldDocumentClosed, foldDocumentOpened, foldNavigated } from './documents.ts';

const placesIn = memoize(({ made, messages }: Model) => ({
  rows: new Map(made.map((row) => [row.id, row])),
  messages: new Map(messages.map((message) => [message.id, message])),
}));

function foldAudited({ model }: FoldContext): void {
  model.findings.clear();
  model.isAudited = true;
}

/** A recording carries these where its events cannot prove them. */
function foldFindingKept({ model, document, event }: FoldContext<EventOf<'finding-kept'>>): void {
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

const GESTURES = {
  click: 'click on',
  key: 'key press in',
  input: 'input in',
  submit: 'submit of',
  drag: 'drag of',
  scroll: 'scroll in',
};

function foldGesture({ model, event }: FoldContext<EventOf<'gesture'>>): void {
  const label = `${GESTURES[event.gesture]} ${event.target}`;
  const latest = model.actions.at(-1);
  const kind = event.gesture === 'drag' || event.gesture === 'scroll' ? 'motion' : 'gesture';
  if (event.continues && latest?.label === label) finishAction(latest, event.time);
  else beginAction(model, kind, label, event.time).gesture = event.gesture;
}

function foldGap(step: FoldContext<EventOf<'gap'>>): void {
  const { model, document, event } = step;
  for (const entry of event.calls) {
    for (const counts of [model.totals, toolLogFor(model, document, entry)]) {
      counts.calls += entry.calls;
      counts.failed += entry.failed;
    }
  }
  for (const { uri, changes } of event.changes) {
    model.totals.changes += changes;
    resourceLogFor(model, document, uri).changes += changes;
  }
  if (event.reason === 'ring') {
    // The carried events that follow say what is still there.
    document.tools.clear();
    document.resources.clear();
    model.surfaceRevision += 1;
  }
  if (event.dropped > 0) addGap(step, event.reason, event.dropped);
}

const FOLDS: { [Type in Exclude<LogEvent, CallProgress>['type']]: (step: FoldContext<EventOf<Type>>) => void } = {
  'document-opened': foldDocumentOpened,
  'document-closed': foldDocumentClosed,
  audited: foldAudited,
  'finding-kept': foldFindingKept,
  paused: ({ model, event }) => holdAction(model, event.time, event.duration),
  navigated: foldNavigated,
  runtime({ model, document, event }) {
    const { names: runtimes, blind, watched, drops, native, unserved } = event;
    Object.assign(document, { runtimes, blind, watched, drops, native, unserved });
    model.surfaceRevision += 1;
  },
  'origin-trial': ({ document, event }) => (document.trial = { ...document.trial, ...event }),
  obstacle({ document, event }) {
    const obstacles = (document.obstacles ??= new Map());
    if (event.ended) obstacles.delete(obstacleKey(event));
    else if (obstacles.size <= DOCUMENT_OBSTACLES) obstacles.set(obstacleKey(event), event);
  },
  'tool-added': foldToolAdded,
  'tool-removed': foldToolRemoved,
  'tool-rejected': foldToolRejected,
  // It stays a finding until Clear.
  'rejection-ended': () => {},
  // Only the audit reads it.
  deprecated: () => {},
  'call-start': foldCallStart,
  'page-text': foldPageText,
  'page-settled': foldPageSettled,
  'page-data': foldPageData,
  'call-sent': foldCallSent,
  ...RESOURCE_FOLDS,
  gesture: foldGesture,
  mcp: ({ model, event }) => model.messages.push(event),
  gap: foldGap,
};

/** Applies one event. The model depends on nothing else: no clock, no settings, no browser. */
export function fold(model: Model, event: LogEvent): void {
  const document = documentOf(model, event);
  if ('call' in event && event.type !== 'call-start') {
    foldCallProgress({ model, document, event });
    if (event.type === 'call-end' || event.type === 'call-request') reviewChanges(document, event);
  } else (FOLDS[event.type] as (step: FoldContext) => void)({ model, document, event });
}
