// The page under a probe: makes one call at a time on it, and brings it back when a call has left it.
import { withoutQuery } from '../../common/text.ts';
import { within } from '../../common/within.ts';
import { PROBE_RUN } from '../../events/call-label.ts';
import { PROBE_CALL_MS } from '../audit/limits.ts';
import { heldAt } from '../calls/calls.ts';
import { surfaceOf } from '../model/surface.ts';
import type { CallRow, Tool } from '../model/types.ts';
import type { Session } from '../session/session.ts';

const LOAD_MS = 10_000;
/** How long a router gets to bring a route's tools back, and a cancelled call to end. */
const ANSWER_MS = 1500;
/** How long the page must be still after a call that may have set something going. */
const REST_MS = 120;
const LONGEST_REST_MS = 3000;
/** A page that has just changed its route is given this long to finish registering and removing tools. */
const ARRIVAL_MS = 300;

/** A hash that looks like a path is a route, and any other is a place on the page. */
function routeOf(url: string): string {
  return withoutQuery(url) + (/#!?\/[^?]*/.exec(url)?.[0] ?? '');
}

/** What a host with a debugger can add. */
export interface ProbeHost {
  /** Resolves once the requests that a call did not wait for have ended. */
  requestsEnded(call: CallRow): Promise<void>;
  /** Shows the hook each crash in a document, however it is caught, until the result is called. */
  showCaughtErrors(doc: string): (() => void) | undefined;
}

export class ProbedPage {
  readonly home: string;
  showsCaughtErrors = false;
  /** Starts the id of each of its runs, by which the Timeline knows one probe's calls from another's. */
  readonly #name = PROBE_RUN + crypto.randomUUID().slice(0, 8);
  #calls = 0;
  #document: string | undefined;
  /** The tools that the page had before the latest call, which coming back must bring back. */
  #expected: Tool[] = [];
  #followsHistory = true;

  constructor(
    private readonly session: Session,
    private readonly signal: AbortSignal,
    private readonly host?: ProbeHost,
  ) {
    this.home = this.url;
    this.#document = surfaceOf(session.model).top?.id;
  }

  get url(): string {
    return surfaceOf(this.session.model).top?.url ?? '';
  }

  get tools(): Tool[] {
    return surfaceOf(this.session.model).tools;
  }

  /** Undefined while it is at home, with any query. */
  get departure(): 'load' | 'route' | undefined {
    if (surfaceOf(this.session.model).top?.id !== this.#document) return 'load';
    return routeOf(this.url) === routeOf(this.home) ? undefined : 'route';
  }

  find(id: string): Tool | undefined {
    return this.tools.find((tool) => tool.id === id);
  }

  /** A component may register its tool afresh each time that it is drawn. */
  findSoon(id: string): Promise<Tool | undefined> {
    return this.session.waitFor(() => this.find(id), ANSWER_MS);
  }

  /** Cancels a call that takes too long or is held. Unless the tool `isQuiet`, it then lets the page come to rest. */
  async call(tool: Tool, input: unknown, isQuiet: boolean): Promise<CallRow> {
    if (!this.departure) this.#expected = this.tools;
    const id = `${this.#name} ${++this.#calls}`;
    const cancellation = new AbortController();
    const stopShowing = this.showsCaughtErrors ? this.host?.showCaughtErrors(tool.document.id) : undefined;
    const ended = this.session.run(tool, JSON.stringify(input), { id, signal: cancellation.signal });
    const started = (): CallRow | undefined => this.session.model.runs.get(id);
    const isHeld = (call = started()): boolean => call !== undefined && heldAt(call) !== undefined;
    await within(PROBE_CALL_MS, (over) => {
      const held = this.session.until(isHeld, AbortSignal.any([over, this.signal]));
      return Promise.race([ended, held.catch(() => undefined)]);
    }).finally(stopShowing);
    // A call that is nearly done when the probe is stopped is not blamed for carrying on.
    if (this.signal.aborted) await within(ANSWER_MS, () => ended);
    cancellation.abort();
    const call = (await within(ANSWER_MS, () => ended)) ?? started();
    if (!call) throw new Error('The page did not start the call.');
    await this.host?.requestsEnded(call);
    await this.#rest(isQuiet ? 0 : REST_MS, call);
    // What the page draws after a write, or where it then goes, would otherwise be put down to the next call.
    const isDrawing = call.page?.leaves ?? (call.requests && tool.safety !== 'read' && call.status === 'ok');
    if (isDrawing) await this.session.pageWatch.settled(call, LONGEST_REST_MS);
    if (this.departure) await this.#rest(ARRIVAL_MS, call);
    // A crash is told from a refusal by the code that threw.
    await this.session.sources.settled();
    return call;
  }

  /** Goes by the history if it can, as the Back button does, which keeps what the page holds in memory. */
  async comeBack(): Promise<void> {
    const isBack = (): boolean =>
      routeOf(this.url) === routeOf(this.home) && this.#expected.every(({ id }) => this.find(id));
    if (this.departure !== 'load' && this.#followsHistory) {
      this.session.navigate(this.home, 'route');
      this.#followsHistory = (await this.session.waitFor(isBack, ANSWER_MS)) === true;
    }
    if (this.departure === 'load' || !this.#followsHistory) {
      const left = surfaceOf(this.session.model).top;
      const isLoaded = (): boolean => ![left, undefined].includes(surfaceOf(this.session.model).top);
      this.session.navigate(this.home, 'load');
      if (await this.session.waitFor(isLoaded, LOAD_MS)) await this.session.waitFor(isBack, LOAD_MS);
    }
    await this.#rest(REST_MS);
    this.#document = surfaceOf(this.session.model).top?.id;
  }

  /** Waits until the address, the tools and the call's own doings have not changed for `ms`. Rejects if the page is stuck. */
  async #rest(ms: number, call?: CallRow): Promise<void> {
    const state = (): string => `${this.url} ${this.session.model.surfaceRevision} ${call?.revision}`;
    const deadline = Date.now() + LONGEST_REST_MS;
    await this.session.sync();
    for (let before = ''; ms > 0 && before !== state() && Date.now() < deadline && !this.signal.aborted;) {
      before = state();
      await new Promise((resolve) => setTimeout(resolve, ms));
      await this.session.sync();
    }
  }
}
