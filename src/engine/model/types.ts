import type { CallItem, Link, Severity, ToolItem } from '../../common/items.ts';
import type { Source } from '../../common/stack.ts';
import type { BodyOf, DocumentInfo, EventBody, EventOf, Obstacle, ToolRef } from '../../events/events.ts';
import type { ErrorInfo, Snapshot } from '../../events/values.ts';

/** What an event says of its subject. */
export type Facts<Type extends EventBody['type']> = Omit<BodyOf<Type>, 'type' | 'time' | 'carried' | 'by' | 'call'>;

/** With what its latest `runtime` event said. The first release did not record `native`. */
export interface PageDocument extends DocumentInfo, Omit<Facts<'runtime'>, 'names'> {
  id: string;
  frame: number;
  open: boolean;
  /** The id of the event that last closed it. */
  closedBy?: number;
  /** It had gone before a Clear, which kept its tools only in case the back/forward cache brings it back. */
  isLeftover?: boolean;
  /** From 2, where frames that were open together have one address. */
  twin?: number;
  runtimes: string[];
  tools: Map<string, Tool>;
  resources: Map<string, Resource>;
  trial?: BodyOf<'origin-trial'>;
  obstacles?: Map<string, Obstacle>;
  /** The word by which its calls' requests are known. */
  trace?: string;
  /** The rows of sound forms that the runtime did not list, each withdrawn if it does after all. */
  unlistedForms?: Map<string, RegistrationRow>;
  /** By the hook's call number. */
  calls: Map<number, CallRow>;
}

export type Safety = ToolItem['safety'];
type Definition = Pick<ToolItem, 'title' | 'description' | 'inputSchema' | 'outputSchema' | 'annotations' | 'safety'>;

/** One registration. A redefinition makes a new object with the same `id` and `log`. */
export interface Tool extends Facts<'tool-added'>, Definition {
  /** Names the frame, origin and tool, so it is the same after a reload. */
  id: string;
  ref: ToolRef;
  document: PageDocument;
  form: boolean;
  late: boolean;
  log: ToolLog;
}

/** What outlives a tool's registrations. The counts include calls lost to a gap, and leave out a probe's. */
export interface ToolLog {
  id: string;
  calls: number;
  failed: number;
  rows: CallRow[];
  /** The latest registration, even if it has been removed. */
  latest?: Tool;
}

/** One registration. Registering the URI again makes a new object with the same `id` and `log`. */
export interface Resource extends Facts<'resource-added'> {
  id: string;
  document: PageDocument;
  template: boolean;
  /** Registered with `subscribe`, or has pushed. Any other is read on demand. */
  canPush: boolean;
  /** The row that holds the current value. */
  current?: ValueRow;
  /** The last push carried no value and none has been read since, so `current` may be out of date. */
  unread?: boolean;
  /** Why the latest read failed, until one succeeds. */
  error?: ErrorRow;
  /** When the person pressed Read and got the current value. */
  readAt?: number;
  /** Changes found by reading that no push has followed yet. */
  unpushed: ValueRow[];
  /** The last value of the URI's previous registration in this document, until this one has its own. */
  inherited?: Snapshot;
  /** The latest pushes that had no wait between them. */
  burst?: { task: number | undefined; url: string; rows: [ValueRow, ...ValueRow[]]; echo?: ResourceFinding };
  log: ResourceLog;
}

export interface ResourceLog {
  id: string;
  uri: string;
  changes: number;
  history: HistoryRow[];
  /** For a template, the panel's reads of its expansions. */
  expansions: AccessRow[];
  /** The model's table. */
  findings: FindingTable;
  /** It keeps changing with no action open. */
  ticking: boolean;
  /** The current run of background changes. */
  cadence?: { first: number; last: number; count: number; lastAny: number };
  latest?: Resource;
}

export type ResourceFindingId =
  | 'echo'
  | 'unchanged-push'
  | 'suppressed-push'
  | 'missed-push'
  | 'getter-error'
  | 'stale-write'
  | 'readonly-wrote';

export type { Link, Severity };

/** What a finding is about. */
export interface Subject {
  kind: 'tool' | 'resource' | 'connection' | 'page';
  /** The id of the tool or resource, which may no longer be registered. */
  id: string;
  name: string;
  /** Set for a subject outside the top frame. */
  frame?: string;
}

/** One thing that a rule saw. */
export interface Evidence {
  text: string;
  /** A JSON Pointer into the tool's definition. */
  pointer?: string;
  /** Advice for this case, in place of the rule's own. */
  fix?: string;
  /** For a case that is milder than its rule. */
  severity?: Severity;
  /** The code at fault, in place of the subject's definition. */
  source?: Source;
}

/** Evidence, with the places that it leads to. */
export interface Occurrence extends Evidence {
  time?: number;
  row?: Row;
  /** The rejection of a form, which can be revealed even when the Timeline has lost its row. */
  form?: RegistrationRow;
  message?: EventOf<'mcp'>;
}

export interface FindingEntry extends Occurrence {
  rule: string;
  subject: Subject;
  /** The event in which it was seen. */
  eventId: number;
  document: PageDocument | undefined;
  /** How many occurrences it stands for. */
  times: number;
  /** The call that raised it. */
  call?: CallRow;
  /** For a fault in what a page offers, and not in what happened: whether it is still there. */
  holds?: () => boolean;
}

/** By `findingKey`, each finding's entries in the order of their events. */
export type FindingTable = Map<string, FindingEntry[]>;

/** An entry that the model raises as it folds. It is put into words only when it is shown, so its `text` may be empty. */
export interface ResourceFinding extends FindingEntry {
  rule: ResourceFindingId;
  log: ResourceLog;
  action: Action | undefined;
  evidence: HistoryRow[];
  /** Clear left it because it still held, so it goes once it does not. */
  standing?: boolean;
}

/** What one action did to one resource. */
export interface Effect {
  /** Pushes, changes found by reading, and suppressed pushes, oldest first. */
  rows: HistoryRow[];
  pushes: number;
  findings: Map<ResourceFindingId, ResourceFinding>;
}

export interface Action {
  /** A `motion` is a drag or a scroll, which may push any number of times. */
  kind: 'gesture' | 'motion' | 'call' | 'navigation';
  /** Such as "click on button 'Add to cart'", "call cart.add" or "navigation". */
  label: string;
  gesture?: BodyOf<'gesture'>['gesture'];
  time: number;
  /** Absent while a call runs. */
  finishedAt: number | undefined;
  /** When it last finished or caused a push. It stays open for a quiet spell after this. */
  activeAt: number;
  row?: CallRow | NavigationRow;
  effects?: Map<ResourceLog, Effect>;
  registrations?: RegistrationRow[];
}

export interface RowBase {
  /** The id of the event that made it, which survives trimming the log and a recording's round trip. */
  id: number;
  time: number;
  document: PageDocument;
  /** Counts the model's rows from 0, in the order they were made. */
  ordinal: number;
  /** Rises whenever the row changes. */
  revision: number;
  /** It stands for events which the log no longer has, and is not in the Timeline. */
  carried?: boolean;
}

export type CallStatus = EventOf<'call-end'>['status'] | 'running' | 'waiting' | 'interrupted';

/** What an override has done to a call. `input` is the person's edit, and `output` or `error` the tool's own outcome. */
export type CallOverride = Facts<'call-overridden'>;

export type CallRequest = EventOf<'call-request'>;
export type CallLog = EventOf<'call-log'>;

export interface CallDialog {
  opened: EventOf<'call-dialog'>;
  /** Absent while it is open. */
  accepted?: boolean;
}

/** What a call changed on the page. */
export interface PageChange extends Pick<Facts<'call-page'>, 'cut' | 'unchanged'> {
  /** The address before and after. */
  from: string;
  to: string;
  urlLink?: Link;
  /** Lines of visible text. */
  added: readonly string[];
  removed: readonly string[];
  textLink?: Link;
  toolsAdded: readonly { name: string; link: Link }[];
  toolsRemoved: readonly { name: string; link: Link }[];
  dialogs: readonly CallDialog[];
  hasMoreDialogs?: boolean;
  /** It asked for another page, at this time. */
  leaves?: Facts<'call-page'>['leaves'] & { time: number };
  /** Its document was replaced, though perhaps by one with the same address. */
  hasLeft?: boolean;
  /** The document that it led to, which shows the lines that were added. */
  shownIn?: PageDocument;
}

type CallStart = Omit<Facts<'call-start'>, 'slot' | 'trace' | 'watched'>;
type CallEnd = Pick<BodyOf<'call-end'>, 'duration' | 'output' | 'error' | 'replaced' | 'navigates' | 'submittedTo'>;

export interface CallRow extends RowBase, CallStart, Partial<CallEnd>, Pick<CallItem, 'omitted'> {
  kind: 'call';
  /** The hook's number for it, within its document. */
  number: number;
  override?: CallOverride;
  ref: ToolRef;
  /** The registration that was live when the call began. */
  tool: Tool | undefined;
  log: ToolLog;
  status: CallStatus;
  /** What the caller got, where that was seen and is not the output's JSON text. */
  delivered?: { value?: Snapshot; error?: ErrorInfo };
  /** How long after its cancellation the tool returned, or threw `lateError`. */
  outlived?: number;
  lateError?: ErrorInfo;
  /** Known a moment after it ends, once `sources.settled()`. If a wrapper caught the error, that is also its `error`. */
  crash?: { error: ErrorInfo; unproven?: boolean };
  /** Known likewise: its error only reads like a crash. */
  isRefused?: boolean;
  /** The later call whose change this one went on to write over. */
  overtakenBy?: CallRow;
  /** The JSON-LD of the page that followed, which is the answer that the browser gives its agent. */
  nextPage?: Snapshot;
  /** It ran for `OVERDUE_CALL_MS` without settling. */
  overdue?: boolean;
  /** DevTools was listening and `execute` is wrapped, so its requests, lines and later changes can be proven. */
  traced: boolean;
  /** Oldest first. */
  requests?: CallRequest[];
  logs?: CallLog[];
  /** Absent if DevTools was not listening when it began. */
  page?: PageChange;
  action: Action;
}

interface ResourceRowBase extends RowBase {
  resource: Resource;
  /** Absent for "background". */
  cause?: Action;
  /** How `cause` is known. Only a call is ever `proven`. */
  link?: Link;
  findings: ResourceFinding[];
}

export interface ValueRow extends ResourceRowBase, Omit<Facts<'resource-value'>, 'uri' | 'novelty' | 'task'> {
  /** `reading` is a first value, which is not in the Timeline. `push` carried the value it already had. */
  kind: 'change' | 'push' | 'reading';
  /** Absent for a notification whose value was not read. */
  value: Snapshot | undefined;
  previous: Snapshot | undefined;
  /** The URL changed between the resource's previous push and this one. */
  followsNavigation?: boolean;
  /** With no cause, the latest action before it, which had closed. */
  follows?: Action;
  /** When a change that was found by reading was pushed after all. */
  pushedLateAt?: number;
}

export interface ErrorRow extends ResourceRowBase, Pick<Facts<'resource-error'>, 'error' | 'stalled'> {
  kind: 'error';
}

export type HistoryRow = ValueRow | ErrorRow | (ResourceRowBase & { kind: 'suppressed' });

export interface AccessRow extends RowBase {
  kind: 'access';
  event: EventOf<'resource-access'>;
}

export interface RegistrationRow extends RowBase, Partial<Omit<Facts<'tool-rejected'>, 'slot'>> {
  kind: 'registration';
  subject: 'tool' | 'resource';
  change: 'added' | 'redefined' | 'removed' | 'rejected';
  name: string;
  cause: Action | undefined;
  tool?: Tool;
  resource?: Resource;
  /** The definition that this one differs from. */
  previous?: Snapshot;
  /** Why it was removed. */
  reason?: string;
  /** The form became a tool after all, and the row has left the Timeline. */
  withdrawn?: boolean;
  /** The document's address at the time. */
  url: string;
}

export interface NavigationRow extends RowBase {
  kind: 'navigation';
  url: string;
  how: string;
  /** A new document, not a change of URL within one. */
  replacesDocument: boolean;
}

export interface ConsoleRow extends RowBase {
  kind: 'console';
  line: string;
}

export interface GapRow extends RowBase {
  kind: 'gap';
  reason: EventOf<'gap'>['reason'] | 'entries';
  dropped: number;
}

export type Row = CallRow | HistoryRow | AccessRow | RegistrationRow | NavigationRow | ConsoleRow | GapRow;

/** Everything derived from a log. `fold` changes it in place, the audit adds findings, and all else only reads it. */
export class Model {
  documents = new Map<string, PageDocument>();
  /** The open documents, which hold the live tools and resources. */
  open = new Set<PageDocument>();
  /** Rises whenever the live tools, resources or documents change. */
  surfaceRevision = 0;
  /** The Timeline, oldest first. */
  rows: Row[] = [];
  /** Every row, in the order made. Only a trim takes any away, and that gives a new `Model`. */
  made: Row[] = [];
  nextOrdinal = 0;
  totals = { calls: 0, failed: 0, changes: 0 };
  toolLogs = new Map<string, ToolLog>();
  resourceLogs = new Map<string, ResourceLog>();
  /** The panel's own calls, by the id of their run command. */
  runs = new Map<string, CallRow>();
  /** The latest actions, oldest first. */
  actions: Action[] = [];
  /** The calls after which a document has not settled yet, the latest last. */
  watched: { call: CallRow; document: PageDocument }[] = [];
  /** MCP traffic, in order of arrival. */
  messages: EventOf<'mcp'>[] = [];
  findings: FindingTable = new Map();
  /** A recording has brought its own table, so no rule judges its events. */
  isAudited?: boolean;
  /** The id of the last event before the latest Clear. */
  clearedThrough?: number;
  /** Recent calls into other frames that no row has been matched to. */
  sentCalls: EventOf<'call-sent'>[] = [];
}
