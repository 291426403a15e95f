import { messageOf } from '../../common/text.ts';
import { within } from '../../common/within.ts';
import { isPending } from '../calls/calls.ts';
import { QUIET_MS } from '../model/actions.ts';
import { frameLabel, surfaceOf } from '../model/surface.ts';
import type { CallRow, Model, Tool } from '../model/types.ts';
import type { Arrival } from '../session/host.ts';
import { Session } from '../session/session.ts';
import { compare, type Comparison } from './comparison.ts';
import { compareOutcomes, type OutcomePath } from './outcome.ts';
import { relocate, type Step, webUrl } from './steps.ts';

/** How long a page may take to arrive, or to register a tool. */
const PAGE_MS = 10_000;
/** How long a resource that differs may take to catch up, as after a debounced push. */
const CATCH_UP_MS = 2000;

export type StepState =
  | { phase: 'queued' | 'opening' | 'asking' | 'running' | 'waiting' | 'stopped' }
  | { phase: 'skipped' | 'failed'; reason: string }
  | ({ phase: 'compared' } & Comparison);

/** Whether to run a destructive tool, or to leave for another site. */
export type Question = { run: string } | { open: string };

export interface ReplayOptions {
  signal: AbortSignal;
  /** Load the first step's page afresh, so that the calls start from the state that it starts with. */
  fromFreshPage: boolean;
  ignored(step: Step): OutcomePath[];
  /** It must settle when the replay is stopped. */
  confirm(question: Question): Promise<boolean>;
  onState(index: number, state: StepState): void;
}

type Report = (state: StepState) => void;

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

class Replay {
  readonly #session: Session;
  readonly #options: ReplayOptions;
  readonly #recordedStart: string;
  readonly #origin: string;

  constructor(session: Session, options: ReplayOptions, steps: readonly Step[]) {
    this.#session = session;
    this.#options = options;
    this.#recordedStart = steps[0]?.url ?? '';
    const { top, tools } = surfaceOf(session.model);
    const names = new Set(tools.map(({ name }) => name));
    // A page with some of the tools is the same site, perhaps on another host.
    this.#origin = top && steps.some(({ call }) => names.has(call.name)) ? top.origin : '';
  }

  async take(step: Step, arrival: Arrival | undefined, report: Report): Promise<StepState> {
    const tool = await this.#reach(step, arrival, report);
    if (step.obstacle) return { phase: 'skipped', reason: step.obstacle };
    const isDestructive = tool.safety === 'destructive' || step.call.tool?.safety === 'destructive';
    if (isDestructive && !(await this.#ask({ run: tool.name }, report))) {
      return { phase: 'skipped', reason: 'You chose not to run it.' };
    }
    report({ phase: 'running' });
    const hasNavigated = this.#watchNavigation(step.navigates);
    const call = await this.#call(step, findTool(this.#session.model, step.call) ?? tool, report);
    await Promise.all([
      step.navigates && this.#until(hasNavigated, step.navigates === 'load' ? PAGE_MS : CATCH_UP_MS),
      step.isSettled && this.#until(() => false, QUIET_MS),
    ]);
    const now = (): Comparison => compare(step, call, this.#session.model);
    await this.#until(() => {
      const { expected, actual } = now();
      const differences = compareOutcomes(expected, actual, this.#options.ignored(step));
      return differences.every(({ path }) => path[0] !== 'resources');
    }, CATCH_UP_MS);
    return { phase: 'compared', ...now() };
  }

  async #ask(question: Question, report: Report): Promise<boolean> {
    report({ phase: 'asking' });
    const agreed = await this.#options.confirm(question);
    this.#options.signal.throwIfAborted();
    return agreed;
  }

  /** Undefined if time runs out before there is an answer. */
  #until<Answer>(ask: () => Answer | false | undefined, limit: number): Promise<Answer | undefined> {
    return within(limit, (signal) => this.#session.until(ask, AbortSignal.any([signal, this.#options.signal])));
  }

  #watchNavigation(arrival: Arrival | undefined): () => boolean {
    const place = (): string | undefined => {
      const { top } = surfaceOf(this.#session.model);
      return top && `${top.id} ${top.shownAt} ${arrival === 'route' ? top.url : ''}`;
    };
    const before = place();
    return () => (place() ?? before) !== before;
  }

  /** Brings the page to where the step was recorded, if it has to, and waits for the tool. */
  async #reach(step: Step, arrival: Arrival | undefined, report: Report): Promise<Tool> {
    const find = (): Tool | undefined => findTool(this.#session.model, step.call);
    const url = relocate(step.url, this.#recordedStart, this.#origin);
    const isThere = (): boolean => surfaceOf(this.#session.model).top?.url === url;
    const isLost = !arrival && !isThere() && !(await this.#until(find, CATCH_UP_MS));
    if (url && (isLost || arrival === 'load' || (arrival === 'route' && !isThere()))) {
      const isElsewhere = webUrl(url)?.origin !== surfaceOf(this.#session.model).top?.origin;
      if (isElsewhere && !(await this.#ask({ open: url }, report)))
        throw new StepFailure(`You chose not to open ${url}.`);
      report({ phase: 'opening' });
      const how = arrival === 'route' && !isElsewhere ? 'route' : 'load';
      const hasNavigated = this.#watchNavigation(how);
      this.#session.navigate(url, how);
      if (!(await this.#until(hasNavigated, PAGE_MS))) throw new StepFailure(`${url} did not open.`);
    }
    const tool = await this.#until(find, PAGE_MS);
    if (tool) return tool;
    throw new StepFailure(
      `The page has no tool named ${step.call.name}${step.call.document.top ? '' : ' in a frame'}.`,
    );
  }

  async #call({ call: recorded, input, navigates }: Step, tool: Tool, report: Report): Promise<CallRow> {
    const cancellation = new AbortController();
    let call: CallRow | undefined;
    const ended = this.#session
      .run(tool, input, {
        signal: AbortSignal.any([cancellation.signal, this.#options.signal]),
        onProgress(row) {
          call = row;
          report({ phase: row.status === 'waiting' ? 'waiting' : 'running' });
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
    // A call that was cancelled is cancelled again, as long after its start. One that never ended is not waited for.
    const patience = recorded.status === 'cancelled' ? (recorded.duration ?? 0) : Infinity;
    const finished = await end(recorded.status === 'running' ? CATCH_UP_MS : patience);
    if (finished) return finished;
    cancellation.abort();
    return (await end(CATCH_UP_MS)) ?? started;
  }
}

/** Runs the steps in order. A step that differs does not end the replay. One that cannot be run does. */
export async function replay(steps: readonly Step[], session: Session, options: ReplayOptions): Promise<void> {
  const run = new Replay(session, options, steps);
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
