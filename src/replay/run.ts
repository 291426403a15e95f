import { QUIET_MS } from '../model/actions.ts';
import { isPending } from '../model/calls.ts';
import { frameLabel, surfaceOf } from '../model/surface.ts';
import type { CallRow, Model, Tool } from '../model/types.ts';
import type { Command } from '../protocol/commands.ts';
import { compareOutcomes, heldBy, type Outcome, outcomeOf, type OutcomePath } from './outcome.ts';
import { type Arrival, relocate, type Step } from './steps.ts';

const POLL_MS = 10;
/** How long a page may take to arrive, or to register a tool. */
const PAGE_MS = 10_000;
/** How long a resource that differs may take to catch up, as after a debounced push. */
const CATCH_UP_MS = 2000;

/** The page that a replay drives. */
export interface LivePage {
  /** Asked for each time, since clearing or trimming the log replaces it. */
  model(): Model;
  send(doc: string, command: Command): boolean;
  open(url: string, arrival: Arrival): void;
}

export interface Comparison {
  call: CallRow;
  /** What was recorded, with the recorded value of any further resource that the replay changed. */
  expected: Outcome;
  actual: Outcome;
}

export type StepState =
  | { phase: 'queued' | 'opening' | 'asking' | 'running' | 'waiting' | 'stopped' }
  | { phase: 'skipped' | 'failed'; reason: string }
  | ({ phase: 'compared' } & Comparison);

export interface ReplayOptions {
  signal: AbortSignal;
  /** Load the first step's page afresh, so that the calls start from the state that it starts with. */
  fromFreshPage: boolean;
  ignored(step: Step): OutcomePath[];
  /** Whether to run a destructive tool. It must settle when the replay is stopped. */
  confirm(step: Step): Promise<boolean>;
  onState(index: number, state: StepState): void;
}

/** Why a step could not be run. */
class StepFailure extends Error {}

function findTool(model: Model, { ref, document }: CallRow): Tool | undefined {
  const named = surfaceOf(model).tools.filter((tool) => tool.name === ref.name && tool.document.top === document.top);
  const path = (frame: CallRow['document']): string => frameLabel(frame).replace(/^[^/]*/, '');
  const likeness = (tool: Tool): number =>
    4 * Number(frameLabel(tool.document) === frameLabel(document)) +
    2 * Number(path(tool.document) === path(document)) +
    Number(tool.ref.slot === ref.slot);
  return named.sort((a, b) => likeness(b) - likeness(a))[0];
}

/** What the resource held in the recording once this call was over. */
function recordedValue({ call }: Step, uri: string): unknown {
  const history = call.document.resources.get(uri)?.log.history ?? [];
  const last = history.findLast((row) => 'value' in row && row.time <= call.time);
  return last && 'value' in last ? heldBy(last) : undefined;
}

function liveValue(model: Model, call: CallRow, uri: string): unknown {
  const resource = surfaceOf(model).resources.find((live) => live.uri === uri);
  const own = call.document.open || !resource ? call.document.resources.get(uri) : undefined;
  const current = (own ?? resource)?.current;
  return current && heldBy(current);
}

/** Resources are compared by the value they are left with, for each one that either run changed. */
function compare(step: Step, call: CallRow, model: Model): Comparison {
  const replayed = outcomeOf(call);
  const further = step.isSettled ? Object.keys(replayed.resources) : [];
  const uris = [...new Set([...Object.keys(step.expected.resources), ...further])];
  const valuesOf = ({ resources }: Outcome, otherwise: (uri: string) => unknown): Outcome['resources'] =>
    Object.fromEntries(
      uris
        .map((uri): [string, unknown] => [uri, Object.hasOwn(resources, uri) ? resources[uri] : otherwise(uri)])
        .filter(([, value]) => value !== undefined),
    );
  // Whether a call that leaves the page is heard to return first is a race.
  const ending = call.status === 'interrupted' && step.navigates ? {} : step.expected;
  return {
    call,
    expected: { ...ending, resources: valuesOf(step.expected, (uri) => recordedValue(step, uri)) },
    actual: { ...replayed, status: call.status, resources: valuesOf(replayed, (uri) => liveValue(model, call, uri)) },
  };
}

class Replay {
  readonly #page: LivePage;
  readonly #options: ReplayOptions;
  readonly #recordedStart: string;
  readonly #origin: string;

  constructor(page: LivePage, options: ReplayOptions, recordedStart: string) {
    this.#page = page;
    this.#options = options;
    this.#recordedStart = recordedStart;
    this.#origin = surfaceOf(page.model()).top?.origin ?? '';
  }

  async take(step: Step, arrival: Arrival | undefined, report: (state: StepState) => void): Promise<StepState> {
    const tool = await this.#reach(step, arrival, report);
    if (step.obstacle) return { phase: 'skipped', reason: step.obstacle };
    if (tool.safety === 'destructive' || step.call.tool?.safety === 'destructive') {
      report({ phase: 'asking' });
      const agreed = await this.#options.confirm(step);
      this.#options.signal.throwIfAborted();
      if (!agreed) return { phase: 'skipped', reason: 'You chose not to run it.' };
    }
    report({ phase: 'running' });
    const hasNavigated = this.#watchNavigation(step.navigates);
    const call = await this.#call(step, findTool(this.#page.model(), step.call) ?? tool, report);
    const endedAt = performance.now();
    if (step.navigates) await this.#until(hasNavigated, step.navigates === 'load' ? PAGE_MS : CATCH_UP_MS);
    const now = (): Comparison => compare(step, call, this.#page.model());
    await this.#until(() => {
      if (step.isSettled && performance.now() - endedAt < QUIET_MS) return false;
      const { expected, actual } = now();
      const differences = compareOutcomes(expected, actual, this.#options.ignored(step));
      return differences.every(({ path }) => path[0] !== 'resources');
    }, CATCH_UP_MS);
    return { phase: 'compared', ...now() };
  }

  /** Polls until there is an answer. Undefined if time runs out. */
  async #until<Answer>(ask: () => Answer | false | undefined, limit: number): Promise<Answer | undefined> {
    for (const startedAt = performance.now(); ;) {
      this.#options.signal.throwIfAborted();
      const answer = ask();
      if (answer || performance.now() - startedAt > limit) return answer || undefined;
      await new Promise((resolve) => setTimeout(resolve, POLL_MS));
    }
  }

  #watchNavigation(arrival: Arrival | undefined): () => boolean {
    const place = (): string | undefined => {
      const { top } = surfaceOf(this.#page.model());
      return top && `${top.id} ${top.shownAt} ${arrival === 'route' ? top.url : ''}`;
    };
    const before = place();
    return () => (place() ?? before) !== before;
  }

  /** Brings the page to where the step was recorded, if it has to, and waits for the tool. */
  async #reach(step: Step, arrival: Arrival | undefined, report: (state: StepState) => void): Promise<Tool> {
    const find = (): Tool | undefined => findTool(this.#page.model(), step.call);
    const url = relocate(step.url, this.#recordedStart, this.#origin);
    const isThere = (): boolean => surfaceOf(this.#page.model()).top?.url === url;
    const isLost = !arrival && !isThere() && !(await this.#until(find, CATCH_UP_MS));
    if (url && (isLost || arrival === 'load' || (arrival === 'route' && !isThere()))) {
      report({ phase: 'opening' });
      const hasNavigated = this.#watchNavigation(arrival);
      this.#page.open(url, arrival ?? 'load');
      if (!(await this.#until(hasNavigated, PAGE_MS))) throw new StepFailure(`${url} did not open.`);
    }
    const tool = await this.#until(find, PAGE_MS);
    if (tool) return tool;
    throw new StepFailure(
      `The page has no tool named ${step.call.name}${step.call.document.top ? '' : ' in a frame'}.`,
    );
  }

  async #call({ call: recorded }: Step, tool: Tool, report: (state: StepState) => void): Promise<CallRow> {
    const run = `replay-${crypto.randomUUID()}`;
    const send = (command: Command): boolean => this.#page.send(tool.document.id, command);
    const isSent = send({ type: 'run', run, ...tool.ref, input: recorded.input.json });
    let call = isSent ? await this.#until(() => this.#page.model().runs.get(run), PAGE_MS) : undefined;
    if (!call) throw new StepFailure('The page did not start the call.');
    let wasWaiting = false;
    const ended = (): CallRow | undefined => {
      call = this.#page.model().runs.get(run);
      if (!call) throw new StepFailure('The log was cleared during the call.');
      if (wasWaiting !== (call.status === 'waiting')) report({ phase: wasWaiting ? 'running' : 'waiting' });
      wasWaiting = call.status === 'waiting';
      return isPending(call) ? undefined : call;
    };
    try {
      // A call that was cancelled is cancelled again, as long after its start. One that never ended is not waited for.
      const patience = recorded.status === 'cancelled' ? (recorded.duration ?? 0) : Infinity;
      if (await this.#until(ended, recorded.status === 'running' ? CATCH_UP_MS : patience)) return call;
      send({ type: 'cancel', run });
      await this.#until(ended, CATCH_UP_MS);
      return call;
    } catch (error) {
      send({ type: 'cancel', run });
      throw error;
    }
  }
}

/** Runs the steps in order. A step that differs does not end the replay. One that cannot be run does. */
export async function replay(steps: readonly Step[], page: LivePage, options: ReplayOptions): Promise<void> {
  const run = new Replay(page, options, steps[0]?.url ?? '');
  for (const [index, step] of steps.entries()) {
    const report = (state: StepState): void => options.onState(index, state);
    try {
      report(await run.take(step, index === 0 && options.fromFreshPage ? 'load' : step.arrival, report));
    } catch (error) {
      if (options.signal.aborted) return report({ phase: 'stopped' });
      if (error instanceof StepFailure) return report({ phase: 'failed', reason: error.message });
      throw error;
    }
  }
}
