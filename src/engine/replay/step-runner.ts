// Takes single steps on a live page: for the panel, the command and generated tests alike.
import { mapMembers } from '../../common/json.ts';
import { clip, messageOf } from '../../common/text.ts';
import { EXCERPT_LENGTH } from '../../events/limits.ts';
import { isPending } from '../calls/calls.ts';
import { QUIET_MS } from '../model/actions.ts';
import { frameLabel, surfaceOf } from '../model/surface.ts';
import type { CallRow, PageDocument, Tool } from '../model/types.ts';
import type { ReplayChoices } from '../recording/format.ts';
import type { Arrival } from '../session/host.ts';
import type { Session } from '../session/session.ts';
import { relocate, withoutSwitches } from './addresses.ts';
import { Comparison } from './comparison.ts';
import { type Mismatch, unexcused } from './differences.ts';
import { Freshness, type Run } from './freshness.ts';
import type { ComparedStep } from './judge.ts';
import { isNamedLookup } from './lookups.ts';
import { callOutcome, liveResource, liveValue, pairOutcomes, type PlannedCall, type StepOutcome } from './outcome.ts';

/** How long a page may take to arrive, or to register a tool or a resource. */
const PAGE_MS = 10_000;
/** How long a resource that differs may take to catch up, as after a debounced push. */
const CATCH_UP_MS = 2000;
/** A page that has just opened has its first state once its resources have been still for this long. */
const LOADED_MS = 200;

/** Why a step could not be run. */
export class StepFailure extends Error {}

export type Recorded = Required<Run>;

/** Plays the person at the page, where there is none. */
export interface Person {
  /** Submits the form that a form tool has filled in. */
  submit(call: CallRow): void;
  /** Answers each dialog until the result is called. */
  answerDialogs(accepts: (type: string, message: string) => boolean): () => void;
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
  /** How the run id of each call starts. */
  runPrefix?: string;
  person?: Person;
}

interface StepResult {
  call: CallRow;
  comparison: Comparison;
  /** Any page that the call should open has arrived. */
  hasArrived: boolean;
}

/** Whether a resource or the page may have yet to catch up. */
function isBehind({ path, doubt }: Mismatch): boolean {
  return (path[0] === 'resources' || path[0] === 'page') && !doubt;
}

export class StepRunner {
  readonly #options: RunnerOptions;
  #freshness: Freshness;
  /** Resources that were waited for in vain. */
  readonly #absent = new Set<string>();
  /** By tool and input, what `lookFirst` gave. */
  readonly #looks = new Map<string, unknown>();
  /** The route that was opened since the last call, if one was. */
  #route: string | undefined;
  /** The page is new since the last call, so it may still be fetching what it starts with. */
  #hasMoved: boolean;

  constructor(options: RunnerOptions) {
    const { recorded, base } = (this.#options = options);
    const shownAt = this.top?.shownAt ?? Date.now();
    this.#hasMoved = Date.now() - shownAt < PAGE_MS;
    this.#freshness = new Freshness(recorded, { url: base, from: shownAt });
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

  async hasToolSoon({ tool }: PlannedCall): Promise<boolean> {
    return (await this.#until(() => this.#find(tool), CATCH_UP_MS)) !== undefined;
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
  async read(uri: string, had: unknown = null): Promise<unknown> {
    const { session } = this.#options;
    const resource = !this.#absent.has(uri) && (await this.#expect(() => liveResource(session.model, uri)));
    if (!resource) return undefined;
    await this.#awaitFirstState({ [uri]: had });
    await this.#refresh([uri]);
    return liveValue(session.model, uri);
  }

  /** Sets what a resource holds beside what it held in the recording, to find a value there. */
  async locate(uri: string, recorded: unknown, choices: ReplayChoices): Promise<Comparison> {
    return this.#keep(this.#compareHeld(uri, recorded, await this.read(uri, recorded), choices));
  }

  /** Makes a call, after `prepare`, and compares what it does. `choose` may change the choices, given what differs. */
  async call(planned: PlannedCall, given: unknown, choose: (found?: Comparison) => ReplayChoices): Promise<StepResult> {
    const { tool, navigates, passedOn, resources = {} } = planned;
    const { session, person, recorded, base } = this.#options;
    const { name } = tool.ref;
    const found = this.#find(tool);
    const target = found ?? (this.top && { ref: tool.ref, document: this.top });
    if (!target) throw new StepFailure('No page is open.');
    const input = this.#freshness.withLiveLinks(given);
    await this.#lookFirst(planned);
    const isLookup = found?.safety === 'read' || planned.reads || isNamedLookup(name);
    const writes = !isLookup && (planned.status ?? 'ok') === 'ok';
    const held = mapMembers(resources, (_, uri) => liveValue(session.model, uri));
    const before = writes ? { resources: held } : { result: this.#looks.get(JSON.stringify([name, given])) };
    const step = { tool: name, input, passedOn, choices: choose(), writes, before };
    this.#freshness.addLiveIds(Object.values(held));
    this.#freshness.addInput(input, writes);
    this.#route = undefined;
    const hasNavigated = this.#watchNavigation(navigates);
    const stopAnswering = planned.page?.dialogs && person?.answerDialogs(this.#answersFor(planned, step));
    try {
      const call = await this.#run(target, input, planned);
      const limit = navigates === 'load' ? PAGE_MS : CATCH_UP_MS;
      const hasArrived = !navigates || (await this.#until(hasNavigated, limit)) === true;
      this.#hasMoved = navigates !== undefined;
      if (planned.unchanged) await this.#until(() => false, QUIET_MS);
      await this.#refresh(Object.keys(resources));

      const place = (url: string): string => withoutSwitches(url, base);
      const url = planned.page?.url && place(relocate(planned.page.url, recorded.url, base) ?? planned.page.url);
      const moved = url ? { ...planned, page: { ...planned.page, url } } : planned;
      const compare = (choices = step.choices): Comparison => {
        const [expected, actual] = pairOutcomes(moved, call, held, session.model, place);
        return new Comparison(expected, actual, this.#freshness, { ...step, choices });
      };
      const hasCaughtUp = (found: Comparison): Comparison | false =>
        !unexcused(found.mismatches, name, step.choices).some(isBehind) && found;
      const comparison = (await this.#until(() => hasCaughtUp(compare()), limit)) ?? compare();
      const chosen = choose(comparison);
      return { call, hasArrived, comparison: this.#keep(chosen === step.choices ? comparison : compare(chosen)) };
    } finally {
      stopAnswering?.();
    }
  }

  async #lookFirst({ tool: { document }, lookFirst = {} }: PlannedCall): Promise<void> {
    for (const [name, input] of Object.entries(lookFirst)) {
      const tool = this.#find({ ref: { name }, document });
      const isSafe = tool && tool.safety !== 'destructive';
      const call = isSafe && (await this.#run(tool, this.#freshness.withLiveLinks(input), { tool }));
      this.#looks.set(JSON.stringify([name, input]), call && callOutcome(call).result);
    }
  }

  /** Accepts only the very question that was accepted then. What was typed into a prompt is not recorded. */
  #answersFor({ page }: PlannedCall, step: ComparedStep): Parameters<Person['answerDialogs']>[0] {
    const left = [...(page?.dialogs ?? [])];
    const asked = (type: string, message: string): StepOutcome =>
      ({ resources: {}, page: { dialogs: [{ type, message: clip(message, EXCERPT_LENGTH) }] } }) as StepOutcome;
    return (type, message) => {
      const recorded = left.shift();
      if (!recorded?.accepted || type === 'prompt') return false;
      const [then, now] = [asked(recorded.type, recorded.message), asked(type, message)];
      const { mismatches } = new Comparison(then, now, this.#freshness, step);
      return unexcused(mismatches, step.tool, step.choices).length === 0;
    };
  }

  /** Lets later steps build on what a comparison showed. */
  #keep(comparison: Comparison): Comparison {
    this.#freshness = comparison.judge.freshness;
    this.#freshness.addLiveIds(comparison.actual);
    return comparison;
  }

  #compareHeld(uri: string, recorded: unknown, live: unknown, choices: ReplayChoices = {}): Comparison {
    const step = { tool: '', writes: false, choices, isHeld: true };
    return new Comparison({ resources: { [uri]: recorded } }, { resources: { [uri]: live } }, this.#freshness, step);
  }

  /** Undefined if time runs out before there is an answer. */
  #until<Answer>(ask: () => Answer | false | undefined, limit: number): Promise<Answer | undefined> {
    return this.#options.session.waitFor(ask, limit, this.#options.signal);
  }

  /** Waits for something that the page should have. A router may follow only its own links, so a route that lacks it is loaded. */
  async #expect<Found>(find: () => Found | undefined): Promise<Found | undefined> {
    const found = await this.#until(find, PAGE_MS);
    if (found || this.#route === undefined) return found;
    await this.open(this.#route, 'load');
    return this.#until(find, PAGE_MS);
  }

  /** The live tool that is most like the wanted one. */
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

  async #run(tool: Pick<Tool, 'ref' | 'document'>, input: unknown, expected: PlannedCall): Promise<CallRow> {
    const { status = 'ok', cancelAfter, navigates, overMcp } = expected;
    const { session, signal, callLimit = Infinity, onProgress, person, runPrefix = '' } = this.#options;
    const cancellation = new AbortController();
    let call: CallRow | undefined;
    const ended = session
      .run(tool, JSON.stringify(input), {
        signal: AbortSignal.any([cancellation.signal, signal]),
        id: runPrefix + crypto.randomUUID(),
        overMcp,
        onProgress: (row) => {
          call = row;
          // A call may be heard from after its step is over.
          if (!isPending(row) || signal.aborted || cancellation.signal.aborted) return;
          onProgress?.(row);
          if (row.status === 'waiting' && status && cancelAfter === undefined) person?.submit(row);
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
