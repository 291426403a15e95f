// The model's objects as the library and the commands give them: plain JSON, with no way back into the model.
import { oneLine } from '../../common/escapes.ts';
import { framesOf, isLibrary, placeOf, type Source as Stack, writtenAt } from '../../common/stack.ts';
import { fixesOf } from '../../engine/audit/report.ts';
import type { Finding as AuditFinding } from '../../engine/audit/types.ts';
import { answerOf } from '../../engine/calls/next-page.ts';
import { isWhole, valueOf } from '../../engine/model/snapshots.ts';
import { frameLabel } from '../../engine/model/surface.ts';
import type * as model from '../../engine/model/types.ts';
import { type CallEffect as ModelEffect, effectsOf } from '../../engine/resources/call-effects.ts';
import { summaryOf } from '../../engine/resources/values.ts';
import type { ErrorInfo } from '../../events/values.ts';
import type { Call, CallEffect, CallError, CallLog, CallRequest, Finding, Resource, Source, Tool } from './types.ts';

/** A copy without the members that are undefined. */
function plain<Item>(item: Item): Item {
  return JSON.parse(JSON.stringify(item)) as Item;
}

function sourceItem(source: Stack | undefined): Source | undefined {
  if (!source) return undefined;
  const stack = framesOf(source).map((frame) => ({ ...writtenAt(frame), name: frame.name, library: isLibrary(frame) }));
  return { ...placeOf(source), stack };
}

export function toolItem(tool: model.Tool): Tool {
  const { name, title, description, inputSchema, outputSchema, annotations, safety, form, exposedTo, document } = tool;
  const source = sourceItem(tool.source);
  const frame = frameLabel(document);
  return plain({
    name,
    title,
    description,
    inputSchema,
    outputSchema,
    annotations,
    safety,
    form,
    exposedTo,
    definitionCut: !isWhole(tool.definition) || undefined,
    frame,
    source,
  });
}

export function resourceItem(resource: model.Resource): Resource {
  const { uri, name, description, mimeType, template, canPush, document } = resource;
  const source = sourceItem(resource.source);
  return plain({ uri, name, description, mimeType, template, pushes: canPush, frame: frameLabel(document), source });
}

function errorItem({ name, message, stack, source, members, causes }: ErrorInfo): CallError {
  return {
    name,
    message,
    stack,
    source: sourceItem(source),
    members: valueOf(members),
    causes: causes?.map(errorItem),
  };
}

function requestItem(request: model.CallRequest): CallRequest {
  const { method, url, status, failure, body, bodyCut, unfinished, link, time, duration } = request;
  return {
    method,
    url,
    status,
    failure,
    body,
    bodyCut,
    unfinished,
    link,
    time,
    duration,
    source: sourceItem(request.source),
  };
}

function logItem({ level, text, cut, link, time, source }: model.CallLog): CallLog {
  return { level, text, cut, link, time, source: sourceItem(source) };
}

function effectItem({ uri, link, summary, changes }: ModelEffect): CallEffect {
  const items = changes.map((row) => ({ summary: summaryOf(row), link: row.link ?? link, time: row.time }));
  return { uri, link, summary, changes: items };
}

export function callItem(row: model.CallRow): Call {
  const { name, caller, status, error, time, duration } = row;
  const [input, output] = [row.input, answerOf(row)];
  const overridden = row.override?.kind;
  return plain({
    name,
    caller,
    input: valueOf(input),
    inputCut: !isWhole(input) || undefined,
    status,
    output: valueOf(output),
    outputCut: (output && !isWhole(output)) || undefined,
    error: error && errorItem(error),
    lateError: row.lateError && errorItem(row.lateError),
    replaced: row.replaced,
    nextPage: valueOf(row.nextPage),
    requests: (row.requests ?? []).map(requestItem),
    logs: (row.logs ?? []).map(logItem),
    effects: effectsOf(row).map(effectItem),
    traced: row.traced,
    omitted: row.omitted,
    overridden,
    time,
    duration,
    frame: frameLabel(row.document),
    source: sourceItem(row.source),
  });
}

export function findingItem(finding: AuditFinding): Finding {
  const { rule, subject, count, occurrences, isPast } = finding;
  const lines = occurrences.map(({ text, pointer }) => (pointer ? `${text} (at ${pointer})` : text));
  return plain({
    rule: rule.id,
    severity: rule.severity,
    subject: subject.name,
    kind: subject.kind,
    frame: subject.frame ?? 'top',
    title: rule.title,
    reason: rule.reason,
    count,
    evidence: [...new Set(lines.map(oneLine))].join('\n'),
    fix: fixesOf(finding).join(' '),
    source: sourceItem(occurrences.find(({ source }) => source)?.source),
    past: isPast,
  });
}
