import { isFailure, toolKey } from '../../events/digest.ts';
import type { Caller, EventOf, LogEvent } from '../../events/events.ts';
import type { Snapshot } from '../../events/values.ts';
import { beginAction, finishAction, resumeAction } from '../model/actions.ts';
import { addRow, type FoldContext, rowBase } from '../model/rows.ts';
import type { CallOverride, CallRow, CallStatus, Model, PageDocument } from '../model/types.ts';
import { emptyPageChange, foldPageReport, watchPage } from './page-change.ts';
import { addRequest, omit } from './story.ts';
import { toolLogFor } from './tools.ts';

/** How far apart two frames may report one call, and how many recent items are searched for the other half. */
const CROSS_FRAME_MS = 1000;
const CROSS_FRAME_SEARCH = 500;

export const CALLERS: Record<Caller, string> = {
  panel: 'WebMCP Lens',
  probe: 'a probe',
  page: 'page script',
  mcp: 'an MCP client',
  agent: 'the browser’s agent',
};

export function isPending({ status }: Pick<CallRow, 'status'>): boolean {
  return status === 'running' || status === 'waiting';
}

function setStatus(model: Model, row: CallRow, status: CallStatus): void {
  const failed = Number(isFailure(status)) - Number(isFailure(row.status));
  model.totals.failed += failed;
  // A probe has many of its calls refused on purpose.
  if (row.caller !== 'probe') row.log.failed += failed;
  row.status = status;
}

/** To its own frame, a call from page script in another frame looks like the browser agent's. */
function isSameCall(row: CallRow, sent: EventOf<'call-sent'>): boolean {
  const isNear = row.document.id !== sent.doc && Math.abs(row.time - sent.time) <= CROSS_FRAME_MS;
  if (!isNear || row.caller !== 'agent' || row.name !== sent.name) return false;
  return row.fromFields === true || row.input.json === sent.input.json;
}

function attribute(row: CallRow, sent: EventOf<'call-sent'>): void {
  row.caller = 'page';
  row.source = sent.source;
  row.revision += 1;
}

export function foldCallSent({ model, event }: FoldContext<EventOf<'call-sent'>>): void {
  const recent = model.made.slice(-CROSS_FRAME_SEARCH);
  const row = recent.find((made) => made.kind === 'call' && made.time >= event.time && isSameCall(made, event));
  if (row?.kind === 'call') attribute(row, event);
  else model.sentCalls = [...model.sentCalls.slice(-CROSS_FRAME_SEARCH), event];
}

export function foldCallStart(step: FoldContext<EventOf<'call-start'>>): void {
  const { model, document, event } = step;
  const { name, slot, caller, source, input, run, message, fromFields, abortable } = event;
  const log = toolLogFor(model, document, event);
  const tool = document.tools.get(toolKey(event));
  const action = beginAction(model, 'call', `call ${name}`, event.time);
  // A spread would do, but makes the commonest row several times slower to build.
  const { id, time, ordinal, revision } = rowBase(step);
  const row = addRow<CallRow>(model, {
    id,
    time,
    document,
    ordinal,
    revision,
    kind: 'call',
    number: event.call,
    name,
    ref: tool?.ref ?? { name, slot },
    tool,
    log,
    status: 'running',
    caller,
    source,
    input,
    fromFields,
    abortable,
    traced: event.trace !== undefined,
    page: event.watched ? emptyPageChange(document) : undefined,
    run,
    message,
    action,
  });
  action.row = row;
  watchPage(model, row);
  document.trace = event.trace ?? document.trace;
  document.calls.set(event.call, row);
  if (caller !== 'probe') {
    log.rows.push(row);
    log.calls += 1;
  }
  model.totals.calls += 1;
  if (run !== undefined) model.runs.set(run, row);
  const sent = model.sentCalls.find((candidate) => isSameCall(row, candidate));
  if (!sent) return;
  model.sentCalls = model.sentCalls.filter((other) => other !== sent);
  attribute(row, sent);
}

/** All that follows a call's start. */
export type CallProgress = Exclude<Extract<LogEvent, { call: number }>, { type: 'call-start' }>;

export function foldCallProgress({ model, document, event }: FoldContext<CallProgress>): void {
  const row = document.calls.get(event.call);
  if (!row) {
    // Its start was dropped at a limit, and counted then. One from before a Clear no longer counts.
    const failed =
      event.type === 'call-end' ? isFailure(event.status) : event.type === 'call-delivered' && event.overrules;
    const log = failed && 'name' in event ? toolLogFor(model, document, event) : undefined;
    if (!log || log.calls === log.rows.length) return;
    log.failed += 1;
    model.totals.failed += 1;
    return;
  }
  row.revision += 1;
  switch (event.type) {
    case 'call-waiting':
      if (!isPending(row)) return;
      watchPage(model, row);
      setStatus(model, row, event.waiting ? 'waiting' : 'running');
      return event.waiting ? finishAction(row.action, event.time) : resumeAction(model, row.action, event.time);
    case 'call-overdue':
      row.overdue = true;
      return;
    case 'call-end':
      watchPage(model, row);
      row.duration = event.duration;
      row.output = event.output;
      row.error = event.error;
      if (event.replaced) row.replaced = true;
      if (event.navigates) row.navigates = true;
      if (event.submittedTo !== undefined) row.submittedTo = event.submittedTo;
      finishAction(row.action, event.time);
      return setStatus(model, row, event.status);
    case 'call-delivered':
      row.delivered = event.value ? { value: event.value } : { error: event.error };
      if (!event.overrules) return;
      row.error = event.error;
      return setStatus(model, row, 'threw');
    case 'call-crashed':
      row.crash = event;
      row.error ??= event.error;
      return;
    case 'call-refused':
      row.isRefused = true;
      return;
    case 'call-outlived':
      row.outlived = event.duration;
      row.lateError = event.error;
      return;
    case 'call-overridden':
      row.override = { ...row.override, held: undefined, ...event };
      return;
    case 'call-request':
      return addRequest(row, event);
    case 'call-log':
      return void (row.logs ??= []).push(event);
    case 'call-logs-omitted':
      return omit(row, 'logs', event.lines);
    default:
      if (row.page) foldPageReport(row.page, event);
  }
}

/** Where a call waits for the person, if it does. */
export function heldAt(row: CallRow): CallOverride['held'] {
  return isPending(row) ? row.override?.held : undefined;
}

export function interruptCalls(model: Model, document: PageDocument, time: number): void {
  for (const row of document.calls.values()) {
    if (!isPending(row)) continue;
    row.duration = Math.max(time - row.time, 0);
    finishAction(row.action, time);
    setStatus(model, row, 'interrupted');
    row.revision += 1;
  }
}

/** The calls of the same tool just before this one, in its document. */
export function earlierCalls(call: CallRow, count: number): CallRow[] {
  const { rows } = call.log;
  const index = rows.lastIndexOf(call);
  return rows.slice(Math.max(index - count, 0), index).filter(({ document }) => document === call.document);
}

/** The JSON with which to make a call again. A caller may pass no input at all, which runtimes do not all accept. */
export function inputToRepeat({ input }: CallRow): string {
  return input.json.trim() === 'null' ? '{}' : input.json;
}

function awaitsNextPage(call: CallRow): boolean {
  // The page that was left may not have said its last yet.
  const isUnanswered = isPending(call) || call.status === 'interrupted';
  return call.navigates === true || (isUnanswered && call.caller === 'agent');
}

/** The calls whose answer, for the browser's agent, is this document's JSON-LD: those that it cut short or that led to it. */
export function callsLeadingTo(model: Model, next: PageDocument): CallRow[] {
  const before = [...model.documents.values()].filter(
    ({ top, frame, shownAt }) => (top ? next.top : frame === next.frame) && shownAt < next.shownAt,
  );
  const previous = before.sort((a, b) => a.shownAt - b.shownAt).at(-1);
  if (previous?.origin !== next.origin || next.arrival === 'restore') return [];
  return [...previous.calls.values()].filter(awaitsNextPage);
}

export function foldPageData({ model, document, event }: FoldContext<EventOf<'page-data'>>): void {
  for (const call of callsLeadingTo(model, document)) {
    call.nextPage ??= event.value;
    call.revision += 1;
  }
}

/** The result that the call's own caller got. */
export function resultForCaller({ caller, nextPage, output }: CallRow): Snapshot | undefined {
  return (caller === 'agent' && nextPage) || output;
}
