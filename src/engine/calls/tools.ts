import { digText, membersOf } from '../../common/json.ts';
import { getOrCreate } from '../../common/maps.ts';
import { toolKey } from '../../events/digest.ts';
import type { EventOf, ToolRef } from '../../events/events.ts';
import { DOCUMENT_ENTRIES } from '../../events/limits.ts';
import type { Refusal } from '../../events/refusals.ts';
import { causeAt } from '../model/actions.ts';
import { addGap, addRow, type FoldContext, idWithin, rowBase } from '../model/rows.ts';
import { valueOf } from '../model/snapshots.ts';
import { frameAddress, surfaceOf } from '../model/surface.ts';
import type { Facts, Model, PageDocument, RegistrationRow, Safety, Tool, ToolLog } from '../model/types.ts';
import { foldToolChange } from './page-change.ts';

export function toolLogFor(model: Model, document: PageDocument, ref: ToolRef): ToolLog {
  const id = idWithin(document, toolKey(ref));
  return getOrCreate(model.toolLogs, id, () => ({ id, calls: 0, failed: 0, rows: [] }));
}

type Registration = Pick<RegistrationRow, 'subject' | 'change' | 'name'> & Partial<RegistrationRow>;

export function addRegistration(step: FoldContext, registration: Registration): RegistrationRow {
  const cause = causeAt(step.model, step.event.time);
  const base = Object.assign(rowBase(step), { kind: 'registration' as const, cause, url: step.document.url });
  const row = addRow<RegistrationRow>(step.model, Object.assign(base, registration));
  if (cause && !row.carried && row.change !== 'rejected') (cause.registrations ??= []).push(row);
  return row;
}

/** A contradiction is read the cautious way, and so is a hint such as `1`, which the browser lists as true. */
export function safetyOf(annotations: Tool['annotations']): Safety {
  if (annotations['destructiveHint'] || annotations['consequentialHint']) return 'destructive';
  return annotations['readOnlyHint'] === true ? 'read' : 'write';
}

export function toolFrom(event: Facts<'tool-added'>, document: PageDocument, log: ToolLog): Tool {
  const members = membersOf(valueOf(event.definition));
  const annotations = membersOf(members['annotations']);
  // A spread would do, but is several times slower.
  return Object.assign({}, event, {
    id: log.id,
    ref: { name: event.name, slot: event.slot },
    document,
    title: digText(members, 'title'),
    description: digText(members, 'description') ?? '',
    inputSchema: members['inputSchema'],
    outputSchema: members['outputSchema'],
    annotations,
    safety: safetyOf(annotations),
    form: event.form === true,
    late: event.late === true,
    log,
  });
}

export function foldToolAdded(step: FoldContext<EventOf<'tool-added'>>): void {
  const { model, document, event } = step;
  const { name, definition, source, carried } = event;
  const replaced = document.tools.get(toolKey(event));
  if (!replaced && document.tools.size >= DOCUMENT_ENTRIES) return addGap(step, 'entries', 1);
  const log = toolLogFor(model, document, event);
  const earlier = replaced ?? (log.latest?.document === document ? log.latest : undefined);
  const tool = toolFrom(event, document, log);
  log.latest = tool;
  if (!replaced && !carried) foldToolChange(step);
  document.tools.set(toolKey(event), tool);
  model.surfaceRevision += 1;
  const unlisted = document.unlistedForms?.get(name);
  if (unlisted && !unlisted.withdrawn) {
    // The runtime was only slow, so nothing was rejected.
    model.rows = model.rows.filter((row) => row !== unlisted);
    unlisted.withdrawn = true;
  }
  const previous = earlier && earlier.definition.json !== definition.json ? earlier.definition : undefined;
  const change = previous ? 'redefined' : 'added';
  addRegistration(step, { subject: 'tool', change, name, source, tool, definition, previous, carried });
}

export function foldToolRemoved(step: FoldContext<EventOf<'tool-removed'>>): void {
  const { model, document, event } = step;
  const tool = document.tools.get(toolKey(event));
  if (!tool) return;
  document.tools.delete(toolKey(event));
  foldToolChange(step);
  model.surfaceRevision += 1;
  const { name, source, reason } = event;
  addRegistration(step, {
    subject: 'tool',
    change: 'removed',
    name,
    source,
    tool,
    definition: tool.definition,
    reason,
  });
}

export function foldToolRejected(step: FoldContext<EventOf<'tool-rejected'>>): void {
  const row = addRegistration(step, { subject: 'tool', change: 'rejected', ...step.event });
  if (row.refusal === 'form-unlisted') (step.document.unlistedForms ??= new Map()).set(row.name, row);
}

/** Frames with one address connect in any order, so after a reload nothing says which was which. */
export function isLostAmongTwins(model: Model, { document }: Pick<Tool, 'document'>): boolean {
  if (document.open || document.top) return false;
  return [document, ...model.documents.values()].some(
    (other) => other.twin && frameAddress(other.url) === frameAddress(document.url),
  );
}

/** The registration that a tool, perhaps from before a reload, has now. Never a namesake in another frame. */
export function successorOf(model: Model, tool: Pick<Tool, 'id' | 'ref' | 'document'>): Tool | undefined {
  const namesakes = surfaceOf(model).tools.filter((live) => toolKey(live.ref) === toolKey(tool.ref));
  const same = namesakes.find((live) => live.id === tool.id);
  if (same || tool.document.open || tool.document.top || isLostAmongTwins(model, tool)) return same;
  // A frame gets a new number when the page around it reloads.
  return namesakes.find(({ document }) => !document.top && document.url === tool.document.url);
}

const FORM_REMEDY = 'A form needs a valid toolname, a tooldescription, and a runtime that has form tools.';

const REMEDIES: Record<Refusal, string> = {
  name: 'Name the tool with 1 to 128 ASCII letters, digits, "_", "." or "-".',
  'name-taken': 'Register each name once. To replace a tool, first abort the signal that it was registered with.',
  description: 'Give the tool a description that is not empty.',
  schema: 'Pass each schema as a plain object that JSON can hold.',
  'exposed-to':
    'Give exposedTo an array of whole origins that are secure, such as ["https://partner.example"]. It takes no "*".',
  form: FORM_REMEDY,
  'form-unlisted': FORM_REMEDY,
  'form-name-taken': 'Give the form a toolname that no other form or tool has.',
  forbidden: 'Add allow="tools" to the iframe, and check the page’s Permissions-Policy.',
  'needs-native':
    'This polyfill works in a cross-origin frame only where the browser has native WebMCP, whatever the iframe allows. Serve the frame from the page’s origin, or register the tool in the page.',
  security: 'WebMCP needs an origin-keyed document: remove any Origin-Agent-Cluster: ?0 header.',
};

/** What to do about a rejected registration, where its error is a known one. */
export function remedyFor({ refusal, document }: RegistrationRow): string | undefined {
  // A sandboxed frame has no origin for a bare "tools" to name.
  if (refusal === 'forbidden' && document.origin === 'null') return REMEDIES.forbidden.replace('tools', 'tools *');
  const isExact = refusal === 'forbidden' || refusal === 'needs-native' || refusal === 'exposed-to';
  if (isExact || document.secure) return refusal && REMEDIES[refusal];
  return 'Serve this document, and every frame above it, over HTTPS or from localhost.';
}
