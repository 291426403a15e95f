// Makes the items of `types.ts` from the model's objects. An item has no way back into the model.
import { listDifferences } from '../../common/diff-words.ts';
import { oneLine } from '../../common/escapes.ts';
import { pick } from '../../common/json.ts';
import { framesOf, isLibrary, placeOf, type Source, writtenAt } from '../../common/stack.ts';
import type { ErrorInfo } from '../../events/values.ts';
import type { Finding } from '../audit/types.ts';
import { resultForCaller } from '../calls/calls.ts';
import { dialogOf, pageStepsOf } from '../calls/page-change.ts';
import { corsReason, describeRequest } from '../calls/story.ts';
import { isWhole, sizeOf, valueOf } from '../model/snapshots.ts';
import { frameLabel } from '../model/surface.ts';
import type { CallRequest, CallRow, PageChange, Resource, Tool, ValueRow } from '../model/types.ts';
import { type ResourceChanges, differencesBetween, effectsOf, changeSummary } from '../resources/values.ts';
import type * as items from '../../common/items.ts';

/** In characters, for a change's two values together. */
const LARGEST_DIFFED = 1_000_000;

/** A copy without the members that are undefined. */
function plain<Item>(item: Item): Item {
  return JSON.parse(JSON.stringify(item)) as Item;
}

function sourceItem(source: Source | undefined): items.SourceItem | undefined {
  if (!source) return undefined;
  const stack = framesOf(source).map((frame) => ({ ...writtenAt(frame), name: frame.name, library: isLibrary(frame) }));
  return { ...placeOf(source), stack };
}

export function toolItem(tool: Tool): items.ToolItem {
  return plain({
    ...pick(tool, 'name', 'title', 'description', 'inputSchema', 'outputSchema', 'annotations'),
    ...pick(tool, 'safety', 'form', 'exposedTo'),
    definitionCut: !isWhole(tool.definition) || undefined,
    frame: frameLabel(tool.document),
    source: sourceItem(tool.source),
  });
}

export function resourceItem(resource: Resource): items.ResourceItem {
  const { uri, name, description, mimeType, template, canPush, document } = resource;
  const source = sourceItem(resource.source);
  return plain({ uri, name, description, mimeType, template, pushes: canPush, frame: frameLabel(document), source });
}

function errorItem(error: ErrorInfo): items.ErrorItem {
  const [source, members] = [sourceItem(error.source), valueOf(error.members)];
  return { ...pick(error, 'name', 'message', 'stack'), source, members, causes: error.causes?.map(errorItem) };
}

function requestItem(request: CallRequest, call: CallRow): items.RequestItem {
  return {
    summary: describeRequest(request, call),
    ...pick(request, 'method', 'url', 'status', 'failure', 'redirectedTo', 'signIn', 'body', 'bodyCut', 'unfinished'),
    ...pick(request, 'link', 'time', 'duration'),
    cors: corsReason(request),
    source: sourceItem(request.source),
  };
}

function diffOf({ resource, previous, value }: ValueRow): string[] {
  const isSmall = previous && value && sizeOf(previous) + sizeOf(value) <= LARGEST_DIFFED;
  return isSmall ? listDifferences(differencesBetween(resource, previous, value) ?? []) : [];
}

function effectItem({ uri, link, summary, changes }: ResourceChanges): items.EffectItem {
  const each = changes.map((row) => ({
    summary: changeSummary(row),
    diff: diffOf(row),
    link: row.link ?? link,
    time: row.time,
  }));
  return { uri, link, summary, changes: each };
}

function pageChangeItem(row: CallRow, page: PageChange): items.PageChangeItem {
  return {
    url: { from: page.from, to: page.to },
    textAdded: [...page.added],
    textRemoved: [...page.removed],
    toolsAdded: page.toolsAdded.map(({ name }) => name),
    toolsRemoved: page.toolsRemoved.map(({ name }) => name),
    dialogs: page.dialogs.map(dialogOf),
    link: pageStepsOf(row).every(({ link }) => link === 'proven') ? 'proven' : 'inferred',
    cut: page.cut || page.hasMoreDialogs,
  };
}

export function callItem(row: CallRow): items.CallItem {
  const [input, output] = [row.input, resultForCaller(row)];
  return plain({
    ...pick(row, 'name', 'caller', 'status', 'time', 'duration', 'replaced', 'traced', 'omitted'),
    input: valueOf(input),
    inputCut: !isWhole(input) || undefined,
    output: valueOf(output),
    outputCut: (output && !isWhole(output)) || undefined,
    error: row.error && errorItem(row.error),
    lateError: row.lateError && errorItem(row.lateError),
    nextPage: valueOf(row.nextPage),
    requests: (row.requests ?? []).map((request) => requestItem(request, row)),
    logs: (row.logs ?? []).map((log) => ({
      ...pick(log, 'level', 'text', 'cut', 'link', 'time'),
      source: sourceItem(log.source),
    })),
    effects: effectsOf(row).map(effectItem),
    page: row.page && pageChangeItem(row, row.page),
    overridden: row.override?.kind,
    frame: frameLabel(row.document),
    source: sourceItem(row.source),
  });
}

/** What to do about a finding: the advice for each of its cases, or else its rule's. */
export function fixesOf({ rule, occurrences }: Finding): string[] {
  return [...new Set(occurrences.map(({ fix }) => fix ?? rule.fix))];
}

export function findingItem(finding: Finding): items.FindingItem {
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
    input: valueOf(finding.call?.input),
    past: isPast,
  });
}
