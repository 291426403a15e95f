import { parseExact } from '../../common/json.ts';
import { isPending } from '../calls/calls.ts';
import { dialogOf } from '../calls/page-change.ts';
import { type Ending, endingOf } from '../calls/results.ts';
import { isWhole } from '../model/snapshots.ts';
import { surfaceOf } from '../model/surface.ts';
import type { CallRow, HistoryRow, Model, PageChange, PageDocument, Resource, Tool, ValueRow } from '../model/types.ts';
import { parseState } from '../resources/values.ts';
import type { Arrival } from '../session/host.ts';
import { changesBetween, ExpectedChanges } from './differences.ts';

/** What a call did to the page, less its text, which is not compared. What it left alone is absent. */
interface PageOutcome {
  /** The new address. */
  url?: string;
  toolsAdded?: string[];
  toolsRemoved?: string[];
  dialogs?: ReturnType<typeof dialogOf>[];
}

/** What a call did, as far as that is known. A member that is absent is not compared. */
export interface StepOutcome extends Ending {
  status?: CallRow['status'];
  /** By URI, the value in which the call left each resource that it changed. */
  resources: Record<string, unknown>;
  /** Absent in a recording of the first release. */
  page?: PageOutcome;
}

/** What a call should do. A result, an error or a resource that is left out is not compared. */
export interface Expected extends Omit<Ending, 'envelope'> {
  /** `ok` unless given. `null` is for a call that need not end. */
  status?: CallRow['status'] | null;
  /** By URI, the value that the call leaves, or `changed({ … })`. */
  resources?: Record<string, unknown>;
  /** By URI, the resources to wait for before the call, each with the value that it had or with `null`. */
  had?: Record<string, unknown>;
  /** What it does to the page. Without this, that is not compared. */
  page?: PageOutcome;
  /** By `PLACE VALUE`, the values that later steps send on, and whether they send them as an id. */
  passedOn?: Record<string, boolean>;
  /** Patterns such as `~ result.items[*].rank`. */
  ignore?: string[];
  /** The call itself takes the page elsewhere. */
  navigates?: Arrival;
  /** The tool only reads, though it may lack `readOnlyHint`. */
  reads?: boolean;
  /** By name, the inputs of tools that list bare ids. They are called first, to show which ids this call did not make. */
  lookFirst?: Record<string, unknown>;
  /** Cancel it after so many milliseconds. */
  cancelAfter?: number;
  /** The path of the frame that has the tool. */
  frame?: string;
  /** Call it through the page's MCP server, which may refuse what the tool would take. */
  overMcp?: boolean;
  /** A rule of the audit that the call must not break. With it, any status will do unless one is given. */
  without?: string;
  /** The page should not have the tool, so do not wait for it. */
  unregistered?: boolean;
}

/** One call to make. A recording knows more of it than a test does. */
export interface PlannedCall extends Expected, Pick<Ending, 'envelope'> {
  tool: {
    ref: Tool['ref'];
    document: Pick<PageDocument, 'top' | 'url' | 'twin'> & Partial<Pick<PageDocument, 'tools'>>;
  };
  /** Given if the recording holds all that the call did: the value of a resource that it should leave alone. */
  unchanged?: (uri: string) => unknown;
}

/** Undefined where the value is not held in full. */
export function valueIn(row: ValueRow | undefined): unknown {
  return row?.value && isWhole(row.value) ? parseState(row.resource, row.value, parseExact) : undefined;
}

/** By URI, the row with the value that each resource of its document had as a call began. */
export function rowsBefore(call: CallRow): Map<string, ValueRow> {
  const isBefore = (row: HistoryRow): row is ValueRow =>
    'value' in row && row.value !== undefined && row.time <= call.time && row.ordinal < call.ordinal;
  const rows = [...call.document.resources.values()].flatMap(({ log }) => log.history.findLast(isBefore) ?? []);
  return new Map(rows.filter((row) => row.document === call.document).map((row) => [row.resource.uri, row]));
}

/** The one in the frame of `call`, if it is still there. */
export function liveResource(model: Model, uri: string, call?: CallRow): Resource | undefined {
  const resource = surfaceOf(model).resources.find((live) => live.uri === uri);
  return (call?.document.open || !resource ? call?.document.resources.get(uri) : undefined) ?? resource;
}

export function liveValue(model: Model, uri: string, call?: CallRow): unknown {
  return valueIn(liveResource(model, uri, call)?.current);
}

/** Without the members that are undefined, false or empty. */
export function withoutEmpty<Value extends object>(value: Value): Value {
  const isEmpty = (member: unknown): boolean =>
    typeof member === 'object' && member !== null
      ? Object.keys(member).length === 0
      : member === undefined || member === false;
  return Object.fromEntries(Object.entries(value).filter(([, member]) => !isEmpty(member))) as Value;
}

function pageOutcome({ from, to, hasLeft, toolsAdded, toolsRemoved, dialogs }: PageChange): PageOutcome {
  return withoutEmpty({
    url: hasLeft || from !== to ? to : undefined,
    toolsAdded: toolsAdded.map(({ name }) => name),
    // A page that is left takes all its tools with it, which is no news.
    toolsRemoved: hasLeft ? [] : toolsRemoved.map(({ name }) => name),
    dialogs: dialogs.map(dialogOf),
  });
}

export function callOutcome(call: CallRow): StepOutcome {
  const { status, action } = call;
  const changes = [...(action.effects ?? [])].flatMap(([log, { rows }]): [string, unknown][] => {
    // A replay does not read a template's URIs, so it could not see them change.
    if (log.ticking || log.latest?.expandedFrom !== undefined) return [];
    const value = valueIn(rows.findLast((row): row is ValueRow => row.kind === 'change'));
    return value === undefined ? [] : [[log.uri, value]];
  });
  const effects = { resources: Object.fromEntries(changes), page: call.page && pageOutcome(call.page) };
  // A call that had not ended, or whose page went first, says nothing of how it should end.
  return isPending(call) || status === 'interrupted' ? effects : { status, ...endingOf(call), ...effects };
}

/**
 * A change that is tied to a call only by time may go to the next call in another run. So a recorded one is checked
 * against the page as it is now, and a further one counts only with proof, or if the recording shows that there was none.
 */
function livePage(
  { tool, unchanged }: PlannedCall,
  recorded: PageOutcome,
  live: PageChange,
  model: Model,
  place: (url: string) => string,
): PageOutcome {
  const { url, toolsAdded = [], toolsRemoved = [] } = recorded;
  const { top, tools } = surfaceOf(model);
  const names = new Set(tools.map(({ name }) => name));
  const changed = (expected: string[], changes: PageChange['toolsAdded'], isAdded: boolean): string[] => {
    const isShown = (name: string): boolean => !!unchanged && (tool.document.tools?.has(name) ?? false) !== isAdded;
    const further = changes.filter(({ name, link }) => !live.hasLeft && (link === 'proven' || isShown(name)));
    return [
      ...new Set([...expected.filter((name) => names.has(name) === isAdded), ...further.map(({ name }) => name)]),
    ];
  };
  const hasMoved = pageOutcome(live).url !== undefined && (live.urlLink === 'proven' || unchanged !== undefined);
  const now = tool.document.top ? (top?.url ?? live.to) : live.to;
  return withoutEmpty({
    url: url !== undefined || hasMoved ? place(now) : undefined,
    toolsAdded: changed(toolsAdded, live.toolsAdded, true),
    toolsRemoved: changed(toolsRemoved, live.toolsRemoved, false),
    dialogs: live.dialogs.map(dialogOf),
  });
}

/** What was expected, and what happened. A resource is compared by the value that it is left with. */
export function pairOutcomes(
  planned: PlannedCall,
  call: CallRow,
  before: StepOutcome['resources'],
  model: Model,
  place: (url: string) => string,
): [StepOutcome, StepOutcome] {
  const { status = 'ok', result, error, envelope, resources = {}, navigates, unchanged } = planned;
  const ended = callOutcome(call);
  // Whether a call that leaves the page is heard to return first is a race, so there may be no ending to compare.
  const isHeard = status !== null && (!navigates || ended.status !== undefined);
  const ending = Object.entries(isHeard ? { status, result, error, envelope } : {}).filter(
    ([, part]) => part !== undefined,
  );
  const expected: StepOutcome = { ...Object.fromEntries(ending), resources: {} };
  const actual: StepOutcome = { ...ended, status: call.status, resources: {} };
  for (const uri of Object.keys({ ...resources, ...(unchanged && ended.resources) })) {
    const wanted = Object.hasOwn(resources, uri) ? resources[uri] : unchanged?.(uri);
    const live = liveValue(model, uri, call) ?? ended.resources[uri];
    const listed = wanted instanceof ExpectedChanges ? wanted.byPlace : undefined;
    if (wanted !== undefined) expected.resources[uri] = listed ?? wanted;
    if (live !== undefined) actual.resources[uri] = listed ? changesBetween(before[uri], live, listed) : live;
  }
  if (planned.page && call.page)
    [expected.page, actual.page] = [planned.page, livePage(planned, planned.page, call.page, model, place)];
  return [expected, actual];
}
