import { oneAtATime, within } from '../../common/within.ts';
import { readBatch } from '../../events/batches.ts';
import { OWN_REQUEST_PREFIX } from '../../events/channel.ts';
import type { CaptureOptions, Command, Expansion } from '../../events/commands.ts';
import type { DocumentInfo, EventBody } from '../../events/events.ts';
import { readSettings, type Settings } from '../../events/settings.ts';
import type { Snapshot } from '../../events/values.ts';
import type { Finding } from '../audit/types.ts';
import { callsLeadingTo, isPending } from '../calls/calls.ts';
import { callArrivingAt } from '../calls/page-change.ts';
import { EventLog } from '../log/event-log.ts';
import { McpOverHttp } from '../mcp/over-http.ts';
import { frameLabel } from '../model/surface.ts';
import type { CallRow, Model, PageDocument, Resource, Tool } from '../model/types.ts';
import { isAwaitingPush } from '../resources/unpushed.ts';
import { Sources } from '../sources/sources.ts';
import { CallRequests } from './call-requests.ts';
import type { Arrival, Host, HostListener, Reach, SessionAccess } from './host.ts';
import { OriginTrials } from './origin-trials.ts';
import { Overrides } from './overrides.ts';
import { PageWatch } from './page-watch.ts';

/** Longer than any of the hook's own waits, so that only a page which has stopped answering reaches it. */
const SETTLE_LIMIT_MS = 10_000;
const STUCK = 'It may be stuck in a loop, a dialog, a breakpoint or a navigation.';
const OPAQUE_ORIGIN =
  'The browser cannot call a tool in a frame with an opaque origin, so the tool did not run. Add allow-same-origin to the frame’s sandbox.';

export interface CallOptions {
  /** The call's key in `model.runs`. */
  id?: string;
  /** Aborting it cancels the call, which has still to end: a runtime may carry on. */
  signal?: AbortSignal;
  /** Call it as an MCP client would, if the page has an MCP server. */
  overMcp?: boolean;
  /** Told when the call starts, and whenever its status changes. */
  onProgress?: (call: CallRow) => void;
}

function captureOptions({ reread, paused, debugLines }: Settings): CaptureOptions {
  return { reread, paused, debugLines };
}

/** The live recording of one tab, and all that can be done to its page. */
export class Session {
  readonly log = new EventLog();
  readonly overrides: Overrides;
  readonly pageWatch: PageWatch;
  readonly sources: Sources;
  reach: Reach = 'unknown';
  readonly #trials: OriginTrials;
  readonly #subscribers = new Set<() => void>();
  /** By document: the number of the last event received, from which a reconnection resumes. */
  readonly #received = new Map<string, number>();
  /** The commands whose answers are awaited. */
  readonly #unanswered = new Set<string>();
  /** The run that the latest batch refused. */
  #refusedRun: string | undefined;
  readonly #requests: CallRequests;
  #ending: Error | undefined;

  constructor(
    private readonly host: Host,
    public settings = readSettings({}),
  ) {
    const session: SessionAccess = {
      host,
      model: () => this.model,
      openRequests: () => (this.#ending ? undefined : host.openRequests?.()),
      tell: (command, docs) => this.#askAll(command, docs),
      waitFor: (ask, limit) => this.waitFor(ask, limit),
      record: (doc, event) => this.#record(doc, [event]),
      changed: () => this.#changed(),
    };
    this.overrides = new Overrides(session);
    this.pageWatch = new PageWatch(session);
    this.#requests = new CallRequests(session);
    this.#trials = new OriginTrials(session);
    this.sources = new Sources(host.code, session);
    host.connect(this.#listener());
  }

  /** Replaced whenever the log is cleared or trimmed. */
  get model(): Model {
    return this.log.model;
  }

  /** Calls `subscriber` after any change to the log, the settings or the reach, until the result is called. */
  subscribe(subscriber: () => void): () => void {
    this.#subscribers.add(subscriber);
    return () => this.#subscribers.delete(subscriber);
  }

  /** Asks now and after each change, until there is an answer. Rejects if `ask` throws, or the session ends first. */
  until<Answer>(ask: () => Answer | false | undefined, signal?: AbortSignal): Promise<Answer> {
    return new Promise((resolve, reject) => {
      const check = (): void => {
        try {
          signal?.throwIfAborted();
          const answer = ask();
          if (answer) resolve(answer);
          else if (this.#ending) throw this.#ending;
          else return;
        } catch (error) {
          reject(error);
        }
        unsubscribe();
        signal?.removeEventListener('abort', check);
      };
      const unsubscribe = this.subscribe(check);
      signal?.addEventListener('abort', check);
      check();
    });
  }

  /** As `until`, but undefined once `limit` milliseconds have passed. */
  waitFor<Answer>(
    ask: () => Answer | false | undefined,
    limit: number,
    signal?: AbortSignal,
  ): Promise<Answer | undefined> {
    return within(limit, (late) => this.until(ask, signal ? AbortSignal.any([late, signal]) : late));
  }

  /** Calls a tool with `input` as JSON text, and gives the call once it has ended, whatever its status. */
  async run(
    tool: Pick<Tool, 'document' | 'ref'>,
    input: string,
    { id = crypto.randomUUID(), signal, overMcp, onProgress }: CallOptions = {},
  ): Promise<CallRow> {
    const doc = tool.document.id;
    const cancel = (): boolean => this.host.send(doc, { type: 'cancel', run: id });
    let status: CallRow['status'] | undefined;
    signal?.throwIfAborted();
    // The answer brings the call's end at once. Its batch would wait for a timer, which a test's clock may have stopped.
    this.#send(doc, { type: 'run', run: id, ask: id, input, overMcp, ...tool.ref });
    signal?.addEventListener('abort', cancel);
    return this.until(() => {
      const call = this.model.runs.get(id);
      if (this.#ending && (!call || isPending(call))) throw this.#ending;
      if (this.#refusedRun === id) throw new Error(OPAQUE_ORIGIN);
      if (!call && status) throw new Error('The log was cleared during the call.');
      if (!call) return this.#requireOpen(doc);
      if (call.status !== status) onProgress?.(call);
      status = call.status;
      return !isPending(call) && call;
    }).finally(() => signal?.removeEventListener('abort', cancel));
  }

  /** Cancels a call that was made by `run`, in this session or an earlier one. */
  cancel({ document, run }: CallRow): void {
    if (run !== undefined) this.host.send(document.id, { type: 'cancel', run });
  }

  /** Runs a resource's getter, or a template's with `expanded`. Rejects if it throws or does not answer. */
  async read({ document, uri }: Resource, expanded?: Expansion): Promise<Snapshot> {
    const find = (): Resource | undefined => this.model.documents.get(document.id)?.resources.get(uri);
    const earlierError = find()?.error;
    const hasStalled = (): boolean => find()?.error?.stalled === true && find()?.error !== earlierError;
    await this.#ask(document.id, { type: 'read', uri, expanded }, hasStalled);
    const resource = find();
    const { value, error } = expanded
      ? (resource?.log.expansions.findLast(({ event }) => event.uri === expanded.uri)?.event ?? {})
      : { value: resource?.current?.value, error: resource?.error?.error };
    if (error) throw new Error(`Reading ${uri} failed: ${error.message}`, { cause: error });
    if (!value) throw new Error(`${uri} is no longer registered.`);
    return value;
  }

  /** Posts an MCP request of our own. Any reply arrives in the log. */
  request(doc: string, connection: string, method: string, params?: Record<string, unknown>): Promise<void> {
    const id = `${OWN_REQUEST_PREFIX}${crypto.randomUUID().slice(0, 8)}`;
    return this.#ask(doc, { type: 'mcp-request', connection, id, method, params });
  }

  navigate(url: string, arrival: Arrival): void {
    this.pageWatch.stop();
    this.host.navigate(url, arrival);
  }

  /** Highlights a line that a call put on the page. Without one, takes the highlight away. */
  highlight({ id }: PageDocument, call: number, line?: string): void {
    this.host.send(id, { type: 'highlight', call, line });
  }

  /** Resolves once the log holds all that has happened in the page so far. Rejects if the page does not answer. */
  async sync(): Promise<void> {
    const silent = await this.#askAll({ type: 'sync' });
    const stuck = silent.find(({ top, tools, resources }) => top || tools.size + resources.size > 0);
    if (stuck) {
      const who = stuck.top ? 'The page' : `The frame ${frameLabel(stuck)}`;
      throw new Error(`${who} has not answered for ${SETTLE_LIMIT_MS / 1000} s. ${STUCK}`);
    }
    await this.#requests.recorded();
  }

  /** Resolves once a document answers, however long it is paused or busy. */
  async reached(doc: string, signal: AbortSignal): Promise<void> {
    await this.#ask(doc, { type: 'sync' }, () => signal.aborted);
    signal.throwIfAborted();
  }

  /** As `sync`, but first lets the page's pending checks end, such as the wait for a push that is due. */
  async settle(): Promise<void> {
    // A page whose clock a test has stopped never ends its checks, but still answers `sync`.
    await Promise.all([this.sync(), this.#askAll({ type: 'settle' })]);
    await this.pageWatch.settled();
    await this.#requests.recorded();
    const isAwaiting = (): boolean =>
      [...this.model.open].some(({ resources }) => [...resources.values()].some(isAwaitingPush));
    await this.waitFor(() => !isAwaiting(), SETTLE_LIMIT_MS);
  }

  /** What the audit finds, once pending checks have settled. */
  async findings(): Promise<Finding[]> {
    // Loaded on demand: this file runs whenever DevTools opens, and the rules are large.
    const [{ findingsIn }] = await Promise.all([import('../audit/auditor.ts'), this.settle()]);
    await Promise.all([this.sources.settled(), this.#trials.settled()]);
    return findingsIn(this.log);
  }

  clear(): void {
    this.log.clear();
    this.#changed();
  }

  configure(change: Partial<Settings>): void {
    this.settings = { ...this.settings, ...change };
    for (const { id } of this.model.open)
      this.host.send(id, { type: 'configure', options: captureOptions(this.settings) });
    this.#changed();
  }

  #requireOpen(doc: string): undefined {
    if (!this.model.documents.get(doc)?.open) throw this.#ending ?? new Error('The page went away before it answered.');
  }

  #send(doc: string, command: Command): void {
    if (this.#ending || !this.host.send(doc, command)) throw this.#ending ?? new Error('The page has gone.');
  }

  /** Resolves once the hook has obeyed a command, and sent the events that came of it. */
  async #ask(doc: string, command: Command, isGivenUp = (): boolean => false): Promise<void> {
    const ask = crypto.randomUUID();
    this.#unanswered.add(ask);
    try {
      this.#send(doc, { ...command, ask });
      await this.until(() => !this.#unanswered.has(ask) || isGivenUp() || this.#requireOpen(doc));
    } finally {
      this.#unanswered.delete(ask);
    }
  }

  /** Gives the documents that did not answer in time. One that leaves meanwhile has nothing more to say. */
  async #askAll(command: Command, docs = [...this.model.open].map(({ id }) => id)): Promise<PageDocument[]> {
    const silent = new Set(docs);
    const ask = (doc: string): Promise<void> => this.#ask(doc, command).finally(() => silent.delete(doc));
    await within(SETTLE_LIMIT_MS, () => Promise.allSettled(docs.map(ask)));
    if (this.#ending) throw this.#ending;
    return [...this.model.open].filter(({ id }) => silent.has(id));
  }

  #listener(): HostListener {
    const mcp = new McpOverHttp();
    const inOrder = oneAtATime();
    return {
      opened: (doc, frame, info) => {
        if (!this.settings.preserveLog) this.#clearIfNewPage(info);
        this.#record(doc, [{ type: 'document-opened', time: Date.now(), ...info, frame }]);
        this.overrides.sendToNewDocument(doc, info);
        this.host.send(doc, {
          type: 'attach',
          since: this.#received.get(doc) ?? 0,
          options: captureOptions(this.settings),
        });
        const document = this.model.documents.get(doc);
        if (document && callsLeadingTo(this.model, document).length > 0)
          this.host.send(doc, { type: 'read-page-data' });
        if (document && callArrivingAt(this.model, document)) this.host.send(doc, { type: 'read-page-text' });
      },
      received: (doc, batch) => {
        const { last, events, answers = '', refuses } = readBatch(batch, Date.now());
        if (last !== undefined) this.#received.set(doc, last);
        this.#unanswered.delete(answers);
        if (events.some(({ type }) => type === 'call-start' || type === 'call-end')) this.#requests.lookSoon();
        this.#refusedRun = refuses;
        this.#record(doc, events);
        if (events.some(({ type }) => type === 'call-end')) this.pageWatch.lookSoon();
      },
      closed: (doc) => this.#record(doc, [{ type: 'document-closed', time: Date.now() }]),
      requestFinished: (request, readBody) => {
        this.#requests.add(request, readBody);
        this.#trials.addRequest(request);
        if (!mcp.recognises(request)) return;
        const body = readBody().catch(() => undefined);
        // Bodies may come back in any order, and the requests must keep theirs.
        inOrder(async () => {
          const events = mcp.eventsOf(request, await body);
          this.#record([...this.model.open].findLast(({ top }) => top)?.id ?? '', events);
        }).catch(console.error);
      },
      reached: (reach) => {
        if (reach === this.reach || this.#ending) return;
        this.reach = reach;
        this.#changed();
      },
      ended: (cause) => {
        this.#requests.stop();
        this.#ending ??= cause;
        this.#changed();
      },
    };
  }

  #record(doc: string, events: EventBody[]): void {
    this.sources.add(doc, events);
    for (const event of events) this.log.record(doc, event);
    this.#trials.look(doc);
    if (this.log.isFilling && !this.log.auditor) {
      import('../audit/auditor.ts').then(({ auditorOf }) => auditorOf(this.log), console.error);
    }
    this.#changed();
  }

  #changed(): void {
    for (const subscriber of this.#subscribers) subscriber();
  }

  #clearIfNewPage({ top, shownAt }: DocumentInfo): void {
    const known = [...this.model.documents.values()];
    const pages = known.filter((document) => document.top);
    if (!top || pages.length === 0 || pages.some((page) => page.shownAt >= shownAt)) return;
    // A frame of the new page may have connected before the page itself.
    const early = known.filter((frame) => !frame.top && frame.arrival !== 'restore' && frame.shownAt >= shownAt);
    this.log.clear(new Set(early.map((frame) => frame.id)));
  }
}
