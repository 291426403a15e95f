import { scalarText } from '../../common/json.ts';
import { formatNumber } from '../../common/text.ts';
import { isFailure } from '../../events/digest.ts';
import { surfaceOf } from '../model/surface.ts';
import type { CallRow } from '../model/types.ts';
import type { ReplayChoices } from '../recording/format.ts';
import type { Arrival } from '../session/host.ts';
import type { Session } from '../session/session.ts';
import { baseOf, isOtherRecord, relocate, webUrl } from './addresses.ts';
import { type CarriedValue, chosenFor, describeSource, isDoubtful, mapCarried, takenFrom } from './carried-values.ts';
import type { Comparison } from './comparison.ts';
import { atAnyIndex, markOf, type Mismatch, unexcused, withMarks } from './differences.ts';
import type { PlannedCall } from './outcome.ts';
import { type RunnerOptions, StepFailure, StepRunner } from './step-runner.ts';
import { planCall, recordedRun, type ReplayStep } from './steps.ts';

/** How the run id of a replay's own call starts. */
export const REPLAY_RUN = 'replay-';

type StepState =
  | { phase: 'queued' | 'opening' | 'asking' | 'running' | 'waiting' | 'stopped' }
  | { phase: 'skipped' | 'failed'; reason: string }
  /** It was not run, since one of its arguments would be a guess. */
  | { phase: 'unsure'; reason: string; carried: CarriedValue }
  | { phase: 'compared'; call: CallRow; comparison: Comparison };

export type StepStatus = Exclude<StepState['phase'], 'compared'> | 'same' | 'different';

/** Whether to run a destructive tool, or to leave for another site. */
export type ReplayQuestion = { run: string } | { open: string };

interface ReplayOptions extends Pick<RunnerOptions, 'signal' | 'callLimit' | 'person'> {
  /** The page to start on: the live one as it is, the first step's loaded afresh, or that one, which is open already. */
  start: 'live' | 'reload' | 'opened';
  /** Where the recorded site is now. Without it, the live page, if that has any of the tools. */
  baseUrl?: string;
  /** They may change during the replay. */
  choices: () => ReplayChoices;
  /** Given this, the page is taken to be healthy, so whatever differs is marked as varying. */
  learn?(choices: ReplayChoices): void;
  /** Answers yes, no, or no with its reason. It must settle when the replay is stopped. */
  confirm(question: ReplayQuestion): Promise<boolean | string>;
  /** An entry's state has changed. */
  onState(entry: ReplayEntry): void;
}

/** One step of a replay, as it stands now. */
export class ReplayEntry {
  state: StepState = { phase: 'queued' };
  /** What was sent for each of its carried values. */
  readonly values = new Map<CarriedValue, string | number | undefined>();
  #judged: { choices: ReplayChoices; mismatches: Mismatch[] } | undefined;

  constructor(
    readonly index: number,
    readonly step: ReplayStep,
    private readonly choices: ReplayOptions['choices'],
  ) {}

  /** What still counts against it, under the present choices. */
  get mismatches(): Mismatch[] {
    const [state, choices] = [this.state, this.choices()];
    if (state.phase !== 'compared') return [];
    if (this.#judged?.choices !== choices)
      this.#judged = { choices, mismatches: unexcused(state.comparison.mismatches, state.call.name, choices) };
    return this.#judged.mismatches;
  }

  get status(): StepStatus {
    return this.state.phase === 'compared' ? verdictOn(this.mismatches) : this.state.phase;
  }

  /** The call that the replay made, once it has been compared. */
  get call(): CallRow | undefined {
    return this.state.phase === 'compared' ? this.state.call : undefined;
  }

  /** A step that is the same need not have worked. */
  get hasFailed(): boolean {
    return this.call !== undefined && isFailure(this.call.status);
  }
}

/** Runs recorded steps on a live page, with that page's own ids in place of the recorded ones. */
export class Replay {
  readonly entries: ReplayEntry[];
  readonly #steps: readonly ReplayStep[];
  readonly #runner: StepRunner;
  readonly #options: ReplayOptions;
  readonly #base: string;
  /** By a source's held resource, or else its step: the comparison that shows what it gave in this run. */
  readonly #compared = new Map<unknown, Comparison>();
  #index = 0;

  constructor(steps: readonly ReplayStep[], session: Session, options: ReplayOptions) {
    this.entries = steps.map((step, index) => new ReplayEntry(index, step, options.choices));
    this.#steps = steps;
    this.#options = options;
    const { top, tools } = surfaceOf(session.model);
    const names = new Set(tools.map(({ name }) => name));
    // A page with some of the tools is the same site, perhaps on another host.
    const isSameSite = top && steps.some(({ call }) => names.has(call.name));
    const visited = steps.flatMap(({ url, endUrl }) => [url, endUrl]);
    const base = (this.#base = options.baseUrl ?? (isSameSite ? baseOf(top.url, visited) : ''));
    this.#runner = new StepRunner({
      ...options,
      session,
      base,
      recorded: recordedRun(steps),
      onProgress: ({ status }) => this.#report({ phase: status === 'waiting' ? status : 'running' }),
      runPrefix: REPLAY_RUN,
    });
  }

  /** Runs the steps in order. A step that differs does not end the replay. One that cannot be run does. */
  async run(): Promise<void> {
    for (const { index, step } of this.entries) {
      this.#index = index;
      try {
        this.#report(await this.#take(step, index === 0 && this.#options.start === 'reload' ? 'load' : step.arrival));
      } catch (error) {
        if (this.#options.signal.aborted) return this.#report({ phase: 'stopped' });
        if (error instanceof StepFailure) return this.#report({ phase: 'failed', reason: error.message });
        throw error;
      }
    }
  }

  async #take(step: ReplayStep, arrival: Arrival | undefined): Promise<StepState> {
    const { held, passedOn } = takenFrom(this.#index, this.#steps, {});
    const planned = { ...planCall(step), passedOn };
    const page = this.#fill(step, { address: step.sent.address });
    if ('phase' in page) return page;
    await this.#reach(planned, (webUrl(step.url)?.origin ?? '') + page.address, arrival);
    const tool = await this.#runner.prepare(planned);
    for (const each of held) {
      this.#compared.set(each, await this.#runner.locate(each.uri, each.value, this.#options.choices()));
    }
    if (step.obstacle) return { phase: 'skipped', reason: step.obstacle };
    const sent = this.#fill(step, { input: step.sent.input });
    if ('phase' in sent) return sent;
    const isDestructive = tool?.safety === 'destructive' || step.call.tool?.safety === 'destructive';
    const refusal = isDestructive && (await this.#ask({ run: step.call.name }, 'You chose not to run it.'));
    if (refusal) return { phase: 'skipped', reason: refusal };
    this.#report({ phase: 'running' });
    const { call, comparison } = await this.#runner.call(planned, sent.input, (found) => this.#choose(step, found));
    this.#compared.set(this.#index, comparison);
    return { phase: 'compared', call, comparison };
  }

  /** What the step sends, with this run's value for each that is carried, or else why it cannot be sent. */
  #fill<Sent extends object>(step: ReplayStep, sent: Sent): Sent | StepState {
    const choices = this.#options.choices();
    let refusal: StepState | undefined;
    const filled = mapCarried(sent, step, choices, (carried, leaf) => {
      const { place, text } = carried;
      const [live, ...others] = carried.sources.map(({ held, step: index, path, value }) =>
        scalarText(this.#compared.get(held ?? index)?.judge.carried(atAnyIndex(path), value)),
      );
      const isContested = others.some((other) => other !== undefined && other !== live) && !chosenFor(carried, choices);
      const source = describeSource(carried);
      if (live === undefined) {
        refusal = { phase: 'skipped', reason: `It needs ${source}, and nothing in this replay is known to be that.` };
      } else if (isContested || (live !== text && isDoubtful(carried, choices, this.#options.start !== 'live'))) {
        const reason = `Its ${place} was ${text}, like ${source}. That is now ${live}, but nothing shows that the two belong together.`;
        refusal ??= { phase: 'unsure', reason, carried };
      }
      const value = live !== undefined && typeof leaf !== 'string' && !Number.isNaN(Number(live)) ? Number(live) : live;
      this.entries[this.#index]?.values.set(carried, value);
      return value;
    });
    return refusal ?? filled;
  }

  /** A call that ends in another way is not healthy, so nothing is learnt from it. */
  #choose({ call: { name } }: ReplayStep, found: Comparison | undefined): ReplayChoices {
    const choices = this.#options.choices();
    if (!found || !this.#options.learn || found.mismatches.some(({ path }) => path[0] === 'status')) return choices;
    const open = unexcused(found.mismatches, name, choices);
    const marks = open.flatMap((each) => each.marks ?? markOf(name, each.op, each.path));
    this.#options.learn(withMarks(choices, marks));
    return this.#options.choices();
  }

  #report(state: StepState): void {
    const entry = this.entries[this.#index];
    if (entry) this.#options.onState(Object.assign(entry, { state }));
  }

  /** Gives the reason, if the answer is no. */
  async #ask(question: ReplayQuestion, reason: string): Promise<string | undefined> {
    this.#report({ phase: 'asking' });
    const answer = await this.#options.confirm(question);
    this.#options.signal.throwIfAborted();
    return answer === true ? undefined : answer || reason;
  }

  /** Brings the page to where the step was recorded, if it has to. */
  async #reach(planned: PlannedCall, recordedUrl: string, arrival: Arrival | undefined): Promise<void> {
    const runner = this.#runner;
    const url = relocate(recordedUrl, this.#steps[0]?.url ?? '', this.#base);
    const isThere = runner.top?.url === url;
    const isAstray = async (): Promise<boolean> =>
      (this.#index === 0 && isOtherRecord(runner.top?.url ?? '', url ?? '')) ||
      (!planned.unregistered && !(await runner.hasToolSoon(planned)));
    const isLost = !arrival && !isThere && (await isAstray());
    if (!url || !(isLost || arrival === 'load' || (arrival === 'route' && !isThere))) return;
    const isElsewhere = webUrl(url)?.origin !== runner.top?.origin;
    const refusal = isElsewhere && (await this.#ask({ open: url }, `You chose not to open ${url}.`));
    if (refusal) throw new StepFailure(refusal);
    this.#report({ phase: 'opening' });
    await runner.open(url, arrival === 'route' && !isElsewhere ? 'route' : 'load');
  }
}

export function verdictOn(mismatches: readonly Mismatch[]): StepStatus {
  return mismatches.length === 0 ? 'same' : mismatches.every(({ doubt }) => doubt) ? 'unsure' : 'different';
}

/** Such as "3 same, 1 not run". */
export function tally(statuses: readonly StepStatus[]): string {
  const named = ['same', 'different', 'unsure', 'skipped'];
  const names = statuses.map((status): string => (named.includes(status) ? status : 'not run'));
  const counted = [...named, 'not run'].filter((name) => names.includes(name));
  return counted.map((name) => `${formatNumber(names.filter((other) => other === name).length)} ${name}`).join(', ');
}
