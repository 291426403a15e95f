import { messageOf } from '../../common/text.ts';
import { within } from '../../common/within.ts';
import type { ToolRef } from '../../events/events.ts';
import { isPending } from '../calls/calls.ts';
import { frameLabel, surfaceOf } from '../model/surface.ts';
import type { CallRow, PageDocument, Tool } from '../model/types.ts';
import type { Arrival } from '../session/host.ts';
import type { RunOptions, Session } from '../session/session.ts';
import { liveResource } from './outcome.ts';

/** How long a page may take to arrive, or to register a tool. */
const PAGE_MS = 10_000;
/** How long a resource that differs may take to catch up, as after a debounced push. */
export const CATCH_UP_MS = 2000;
/** A page that has just opened has its first state once its resources have been still for this long. */
const LOADED_MS = 200;

/** Why a step could not be run. */
export class StepFailure extends Error {}

export interface Wanted {
  ref: ToolRef;
  document: Pick<PageDocument, 'top' | 'url' | 'twin'>;
}

export interface CallPlan extends Omit<RunOptions, 'signal'> {
  /** As JSON. */
  input: string;
  /** The call is expected to take the page elsewhere. */
  navigates?: Arrival;
  /** How long it may run before it is cancelled. */
  patience: number;
}

/** Takes single steps on a live page, for a replay or a test. */
export class StepRunner {
  readonly session: Session;
  readonly #signal: AbortSignal;
  /** The route that was opened since the last call, if one was. */
  #route: string | undefined;

  constructor(session: Session, signal = new AbortController().signal) {
    this.session = session;
    this.#signal = signal;
  }

  get top(): PageDocument | undefined {
    return surfaceOf(this.session.model).top;
  }

  /** Undefined if time runs out before there is an answer. */
  until<Answer>(ask: () => Answer | false | undefined, limit: number): Promise<Answer | undefined> {
    return within(limit, (signal) => this.session.until(ask, AbortSignal.any([signal, this.#signal])));
  }

  /** Waits for something that the page should have. A router may follow only its own links, so a route that lacks it is loaded. */
  async expect<Found>(find: () => Found | undefined): Promise<Found | undefined> {
    const found = await this.until(find, PAGE_MS);
    if (found || this.#route === undefined) return found;
    await this.open(this.#route, 'load');
    return this.until(find, PAGE_MS);
  }

  find({ ref, document }: Wanted): Tool | undefined {
    const { tools } = surfaceOf(this.session.model);
    const named = tools.filter((tool) => tool.name === ref.name && tool.document.top === document.top);
    const path = (frame: Wanted['document']): string => frameLabel(frame).replace(/^[^/]*/, '');
    const likeness = (tool: Tool): number =>
      4 * Number(frameLabel(tool.document) === frameLabel(document)) +
      2 * Number(path(tool.document) === path(document)) +
      Number(tool.ref.slot === ref.slot);
    return named.sort((a, b) => likeness(b) - likeness(a))[0];
  }

  async tool(wanted: Wanted): Promise<Tool> {
    const tool = await this.expect(() => this.find(wanted));
    if (tool) return tool;
    throw new StepFailure(`The page has no tool named ${wanted.ref.name}${wanted.document.top ? '' : ' in a frame'}.`);
  }

  async open(url: string, arrival: Arrival): Promise<void> {
    const hasNavigated = this.#watchNavigation(arrival);
    this.#route = arrival === 'route' ? url : undefined;
    this.session.navigate(url, arrival);
    const hasOpened = (await this.until(hasNavigated, PAGE_MS)) && !this.top?.url.startsWith('chrome-error:');
    if (!hasOpened) throw new StepFailure(`${url} did not open.`);
  }

  /** Lets a page that has just opened fetch what it starts with, so that this is not taken for the first call's doing. */
  async awaitFirstState(): Promise<void> {
    const state = (): number => this.session.model.surfaceRevision + this.session.model.totals.changes;
    for (let waited = 0; waited < CATCH_UP_MS; waited += LOADED_MS) {
      const before = state();
      await this.until(() => false, LOADED_MS);
      if (state() === before) return;
    }
  }

  /** Reads a resource whose value nothing has pushed or read yet, or which cannot push. */
  async refresh(uri: string): Promise<void> {
    const resource = liveResource(this.session.model, uri);
    if (!resource || (resource.current && resource.canPush && !resource.unread)) return;
    // A read that fails leaves no value, which the comparison reports.
    await this.session.read(resource).catch(() => undefined);
  }

  /** Gives the call once it has ended, and any page that it should open has arrived. */
  async call(tool: Pick<Tool, 'ref' | 'document'>, plan: CallPlan): Promise<{ call: CallRow; hasArrived: boolean }> {
    const { navigates } = plan;
    this.#route = undefined;
    const hasNavigated = this.#watchNavigation(navigates);
    const call = await this.#run(tool, plan);
    const arrived = !navigates || (await this.until(hasNavigated, navigates === 'load' ? PAGE_MS : CATCH_UP_MS));
    return { call, hasArrived: arrived === true };
  }

  #watchNavigation(arrival: Arrival | undefined): () => boolean {
    const place = (): string | undefined =>
      this.top && `${this.top.id} ${this.top.shownAt} ${arrival === 'route' ? this.top.url : ''}`;
    const before = place();
    return () => (place() ?? before) !== before;
  }

  async #run(tool: Pick<Tool, 'ref' | 'document'>, plan: CallPlan): Promise<CallRow> {
    const cancellation = new AbortController();
    let call: CallRow | undefined;
    const ended = this.session
      .run(tool, plan.input, {
        signal: AbortSignal.any([cancellation.signal, this.#signal]),
        id: plan.id,
        overMcp: plan.overMcp,
        onProgress: (row) => {
          call = row;
          // A call may be heard from after its step is over.
          if (isPending(row) && !this.#signal.aborted && !cancellation.signal.aborted) plan.onProgress?.(row);
        },
      })
      .catch((error: unknown) => {
        // With Preserve log off, a navigation clears the log.
        if (call && plan.navigates) return call;
        throw new StepFailure(messageOf(error));
      });
    const end = (limit: number): Promise<CallRow | undefined> =>
      Promise.race([ended, this.until(() => call && !isPending(call) && call, limit)]);
    const started = await Promise.race([ended, this.until(() => call, PAGE_MS)]);
    if (!started) throw new StepFailure('The page did not start the call.');
    const finished = await end(plan.patience);
    if (finished) return finished;
    cancellation.abort();
    return (await end(CATCH_UP_MS)) ?? started;
  }
}
