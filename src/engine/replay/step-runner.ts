// Takes single steps on a live page: for the panel, the command and generated tests alike.
import { isRecord } from '../../common/json.ts';
import { wordsOfName } from '../../common/secret-names.ts';
import { messageOf } from '../../common/text.ts';
import { within } from '../../common/within.ts';
import { isPending } from '../calls/calls.ts';
import type { Ending } from '../calls/results.ts';
import { QUIET_MS } from '../model/actions.ts';
import { frameLabel, surfaceOf } from '../model/surface.ts';
import type { CallRow, CallStatus, PageDocument, Tool } from '../model/types.ts';
import type { ReplayChoices } from '../recording/format.ts';
import type { Arrival } from '../session/host.ts';
import type { Session } from '../session/session.ts';
import { moveLinks } from './addresses.ts';
import { type ComparedStep, Comparison } from './comparison.ts';
import { changesBetween, ExpectedChanges, type Mismatch, unexcused } from './differences.ts';
import { Evidence } from './evidence.ts';
import { type CallOutcome, callOutcome, liveResource, liveValue } from './outcome.ts';
import { mapLeaves, TIME } from './values.ts';

/** How long a page may take to arrive, or to register a tool or a resource. */
const PAGE_MS = 10_000;
/** How long a resource that differs may take to catch up, as after a debounced push. */
const CATCH_UP_MS = 2000;
/** A page that has just opened has its first state once its resources have been still for this long. */
const LOADED_MS = 200;
/** Many tools that only look things up lack `readOnlyHint`. An id that such a tool gives is not one that it made. */
const LOOKUP = /^ (?:get|find|search|list|lookup|look|fetch|read|query|show|view|describe|next|latest|current) /;

/** How the run id of a replay's own call starts. */
export const REPLAY_RUN = 'replay-';

/** Why a step could not be run. */
export class StepFailure extends Error {}

/** What a call should do. A result, an error or a resource that is left out is not compared. */
export interface Expected extends Omit<Ending, 'envelope'>, Pick<ComparedStep, 'passedOn'> {
  /** `ok` unless given. `null` is for a call that need not end. */
  status?: CallStatus | null;
  /** By URI, the value that the call leaves, or `changed({ … })`. */
  resources?: Record<string, unknown>;
  /** By URI, the resources to wait for before the call, each with the value that it had or with `null`. */
  had?: Record<string, unknown>;
  /** Patterns such as `~ result.items[*].rank`. */
  ignore?: string[];
  navigates?: Arrival;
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
  tool: { ref: Tool['ref']; document: Pick<PageDocument, 'top' | 'url' | 'twin'> };
  /** The value of a resource that the call should leave alone. */
  unchanged?: (uri: string) => unknown;
}

/** Where and when the steps were recorded. */
export interface Recorded {
  url: string;
  from: number;
  to: number;
}

export interface RunnerOptions {
  session: Session;
  signal: AbortSignal;
  recorded: Recorded;
  /** Where the recorded site is now. */
  base: string;
  /** How long a call may run before it is cancelled. */
  callLimit?: number;
  onProgress?: (call: CallRow) => void;
  /** Plays the person for whom a form tool waits. */
  submit?: (call: CallRow) => void;
}

export interface StepResult {
  call: CallRow;
  comparison: Comparison;
  /** Any page that the call should open has arrived. */
  hasArrived: boolean;
}

/** Whether a resource may have yet to catch up. */
function isBehind({ path, doubt }: Mismatch): boolean {
  return path[0] === 'resources' && !doubt;
}

export class StepRunner {
  readonly #options: RunnerOptions;
  #evidence: Evidence;
  /** Resources that were waited for in vain. */
  readonly #absent = new Set<string>();
  /** The route that was opened since the last call, if one was. */
  #route: string | undefined;
  /** The page is new since the last call, so it may still be fetching what it starts with. */
  #hasMoved: boolean;

  constructor(options: RunnerOptions) {
    const { recorded, base } = (this.#options = options);
    const shownAt = this.top?.shownAt ?? Date.now();
    this.#hasMoved = Date.now() - shownAt < PAGE_MS;
    this.#evidence = new Evidence({ recorded: [recorded.from, recorded.to], live: [shownAt] }, (text) =>
      moveLinks(text, recorded.url, base),
    );
  }

  get top(): PageDocument | undefined {
    return surfaceOf(this.#options.session.model).top;
  }

  async open(url: string, arrival: Arrival): Promise<void> {
    const hasNavigated = this.#watchNavigation(arrival);
    this.#route = arrival === 'route' ? url : undefined;
    this.#hasMoved = true;
    this.#options.session.navigate(url, arrival);
    const hasOpened = (await this.#until(hasNavigated, PAGE_MS)) && !this.top?.url.startsWith('chrome-error:');
    if (!hasOpened) throw new StepFailure(`${url} did not open.`);
  }

  /** The live tool that is most like the wanted one, if one comes soon. */
  findSoon({ tool }: PlannedCall): Promise<Tool | undefined> {
    return this.#until(() => this.#find(tool), CATCH_UP_MS);
  }

  /** Waits for the tool and the resources that a call needs. */
  async prepare({ tool, unregistered, had = {}, resources = {} }: PlannedCall): Promise<Tool | undefined> {
    if (!unregistered && !(await this.#expect(() => this.#find(tool)))) {
      throw new StepFailure(`The page has no tool named ${tool.ref.name}${tool.document.top ? '' : ' in a frame'}.`);
    }
    const uris = Object.keys(had).filter((uri) => !this.#absent.has(uri));
    const missing = (): string[] => uris.filter((uri) => !liveResource(this.#options.session.model, uri));
    await this.#until(() => missing().length === 0, PAGE_MS);
    for (const uri of missing()) this.#absent.add(uri);
    await this.#awaitFirstState(had);
    await this.#refresh(Object.keys(resources));
    return this.#find(tool);
  }

  /** A resource's value, once the page has registered it. */
  async read(uri: string): Promise<unknown> {
    const { session } = this.#options;
    const resource = !this.#absent.has(uri) && (await this.#expect(() => liveResource(session.model, uri)));
    if (!resource) return undefined;
    await this.#awaitFirstState({});
    await this.#refresh([uri]);
    return liveValue(session.model, uri);
  }

  /** Sets what a resource holds beside what it held in the recording, to find a value there. */
  async locate(uri: string, recorded: unknown, choices: ReplayChoices): Promise<Comparison> {
    return this.#keep(this.#compareHeld(uri, recorded, await this.read(uri), choices));
  }

  /** Makes a call, after `prepare`, and compares what it does. `choose` may change the choices, given what differs. */
  async call(planned: PlannedCall, given: unknown, choose: (found?: Comparison) => ReplayChoices): Promise<StepResult> {
    const { tool, navigates, passedOn, resources = {} } = planned;
    const { session } = this.#options;
    const { name } = tool.ref;
    const found = this.#find(tool);
    const target = found ?? (this.top && { ref: tool.ref, document: this.top });
    if (!target) throw new StepFailure('No page is open.');
    const input = mapLeaves(given, (leaf) => (typeof leaf === 'string' ? this.#evidence.moveLinks(leaf) : leaf));
    const uris = Object.keys(resources);
    const before = new Map(uris.map((uri) => [uri, liveValue(session.model, uri)]));
    this.#evidence.addLiveIds([...before.values()]);
    this.#route = undefined;
    const hasNavigated = this.#watchNavigation(navigates);
    const call = await this.#run(target, JSON.stringify(input), planned);
    const arrived = !navigates || (await this.#until(hasNavigated, navigates === 'load' ? PAGE_MS : CATCH_UP_MS));
    this.#hasMoved = navigates !== undefined;
    if (planned.unchanged) await this.#until(() => false, QUIET_MS);
    await this.#refresh(uris);

    const isLookup = found?.safety === 'read' || LOOKUP.test(wordsOfName(name.replace(/.*\./, '')));
    const writes = !isLookup && (planned.status ?? 'ok') === 'ok';
    this.#evidence.addInput(input, writes);
    const step = { tool: name, input, writes, passedOn };
    const compare = (choices: ReplayChoices): Comparison =>
      new Comparison(...this.#outcomes(planned, call, before), this.#evidence, { ...step, choices });
    const choices = choose();
    const caughtUp = await this.#until(() => {
      const comparison = compare(choices);
      return !unexcused(comparison.mismatches, name, choices).some(isBehind) && comparison;
    }, CATCH_UP_MS);
    const comparison = caughtUp ?? compare(choices);
    const chosen = choose(comparison);
    return {
      call,
      comparison: this.#keep(chosen === choices ? comparison : compare(chosen)),
      hasArrived: arrived === true,
    };
  }

  /** Lets later steps build on what a comparison showed. */
  #keep(comparison: Comparison): Comparison {
    this.#evidence = comparison.evidence;
    this.#evidence.addLiveIds(comparison.actual);
    return comparison;
  }

  /** What was expected, and what happened. A resource is compared by the value that it is left with. */
  #outcomes(planned: PlannedCall, call: CallRow, before: Map<string, unknown>): [CallOutcome, CallOutcome] {
    const { status = 'ok', result, error, envelope, resources = {}, navigates, unchanged } = planned;
    const ended = callOutcome(call);
    // Whether a call that leaves the page is heard to return first is a race, so there may be no ending to compare.
    const isHeard = status !== null && (!navigates || ended.status !== undefined);
    const ending = Object.entries(isHeard ? { status, result, error, envelope } : {});
    const expected: CallOutcome = {
      ...Object.fromEntries(ending.filter(([, part]) => part !== undefined)),
      resources: {},
    };
    const actual: CallOutcome = { ...ended, status: call.status, resources: {} };
    for (const uri of Object.keys({ ...resources, ...(unchanged && ended.resources) })) {
      const wanted = Object.hasOwn(resources, uri) ? resources[uri] : unchanged?.(uri);
      const live = liveValue(this.#options.session.model, uri, call) ?? ended.resources[uri];
      const listed = wanted instanceof ExpectedChanges ? wanted.byPlace : undefined;
      const isTick = (place: string, values: unknown[]): boolean =>
        isRecord(listed) && !(place in listed) && values.every((value) => TIME.test(String(value)));
      if (wanted !== undefined) expected.resources[uri] = listed ?? wanted;
      if (live !== undefined) actual.resources[uri] = listed ? changesBetween(before.get(uri), live, isTick) : live;
    }
    return [expected, actual];
  }

  #compareHeld(uri: string, recorded: unknown, live: unknown, choices: ReplayChoices = {}): Comparison {
    const step = { tool: '', writes: false, choices, isHeld: true };
    return new Comparison({ resources: { [uri]: recorded } }, { resources: { [uri]: live } }, this.#evidence, step);
  }

  /** Undefined if time runs out before there is an answer. */
  #until<Answer>(ask: () => Answer | false | undefined, limit: number): Promise<Answer | undefined> {
    const { session, signal } = this.#options;
    return within(limit, (timeout) => session.until(ask, AbortSignal.any([timeout, signal])));
  }

  /** Waits for something that the page should have. A router may follow only its own links, so a route that lacks it is loaded. */
  async #expect<Found>(find: () => Found | undefined): Promise<Found | undefined> {
    const found = await this.#until(find, PAGE_MS);
    if (found || this.#route === undefined) return found;
    await this.open(this.#route, 'load');
    return this.#until(find, PAGE_MS);
  }

  #find({ ref, document }: PlannedCall['tool']): Tool | undefined {
    const { tools } = surfaceOf(this.#options.session.model);
    const named = tools.filter((tool) => tool.name === ref.name && tool.document.top === document.top);
    const path = (frame: typeof document): string => frameLabel(frame).replace(/^[^/]*/, '');
    const likeness = (tool: Tool): number =>
      4 * Number(frameLabel(tool.document) === frameLabel(document)) +
      2 * Number(path(tool.document) === path(document)) +
      Number(tool.ref.slot === ref.slot);
    return named.sort((a, b) => likeness(b) - likeness(a))[0];
  }

  /** Lets a new page reach the state that the recording `had`, so that this is not taken for the first call's doing. */
  async #awaitFirstState(had: Record<string, unknown>): Promise<void> {
    if (!this.#hasMoved) return;
    this.#hasMoved = false;
    const { session } = this.#options;
    const isLoaded = ([uri, value]: [string, unknown]): boolean =>
      value === null ||
      this.#compareHeld(uri, value, liveValue(session.model, uri)).mismatches.every(({ doubt }) => doubt);
    await this.#refresh(Object.keys(had));
    await this.#until(() => Object.entries(had).every(isLoaded), CATCH_UP_MS);
    const state = (): number => session.model.surfaceRevision + session.model.totals.changes;
    for (let waited = 0, before = -1; waited < CATCH_UP_MS && state() !== before; waited += LOADED_MS) {
      before = state();
      await this.#until(() => false, LOADED_MS);
    }
  }

  /** Reads each resource whose value nothing has pushed or read yet, or which cannot push. */
  async #refresh(uris: string[]): Promise<void> {
    const { session } = this.#options;
    const resources = uris.flatMap((uri) => liveResource(session.model, uri) ?? []);
    const unknown = resources.filter(({ current, canPush, unread }) => !current || !canPush || unread);
    // A read that fails leaves no value, which the comparison reports.
    await Promise.allSettled(unknown.map((resource) => session.read(resource)));
  }

  #watchNavigation(arrival: Arrival | undefined): () => boolean {
    const place = (): string | undefined =>
      this.top && `${this.top.id} ${this.top.shownAt} ${arrival === 'route' ? this.top.url : ''}`;
    const before = place();
    return () => (place() ?? before) !== before;
  }

  async #run(tool: Pick<Tool, 'ref' | 'document'>, input: string, expected: Expected): Promise<CallRow> {
    const { status = 'ok', cancelAfter, navigates, overMcp } = expected;
    const { session, signal, callLimit = Infinity, onProgress, submit } = this.#options;
    const cancellation = new AbortController();
    let call: CallRow | undefined;
    const ended = session
      .run(tool, input, {
        signal: AbortSignal.any([cancellation.signal, signal]),
        id: REPLAY_RUN + crypto.randomUUID(),
        overMcp,
        onProgress: (row) => {
          call = row;
          // A call may be heard from after its step is over.
          if (!isPending(row) || signal.aborted || cancellation.signal.aborted) return;
          onProgress?.(row);
          if (row.status === 'waiting' && status && cancelAfter === undefined) submit?.(row);
        },
      })
      .catch((error: unknown) => {
        // With Preserve log off, a navigation clears the log.
        if (call && navigates) return call;
        throw new StepFailure(messageOf(error));
      });
    const end = (limit: number): Promise<CallRow | undefined> =>
      Promise.race([ended, this.#until(() => call && !isPending(call) && call, limit)]);
    const started = await Promise.race([ended, this.#until(() => call, PAGE_MS)]);
    if (!started) throw new StepFailure('The page did not start the call.');
    const finished = await end(cancelAfter ?? (status === null ? CATCH_UP_MS : callLimit));
    if (finished) return finished;
    cancellation.abort();
    return (await end(CATCH_UP_MS)) ?? started;
  }
}
