import type { Difference } from '../../common/diff.ts';
import { scalarText } from '../../common/exact-json.ts';
import { formatNumber } from '../../common/format.ts';
import { parseJson } from '../../common/json.ts';
import { isFailure } from '../../events/digest.ts';
import { QUIET_MS } from '../model/actions.ts';
import { surfaceOf } from '../model/surface.ts';
import type { CallRow, Tool } from '../model/types.ts';
import type { ReplayChoices } from '../recording/format.ts';
import type { Arrival } from '../session/host.ts';
import type { Session } from '../session/session.ts';
import { baseOf, relocate, webUrl } from './addresses.ts';
import { CarriedValues, type CarriedValue, describeOrigin, isIdentifier } from './carried-values.ts';
import { byKind, differencesIn } from './differences.ts';
import { addGiven, type Comparison, liveValue, type CallOutcome, pairOutcomes } from './outcome.ts';
import { CATCH_UP_MS, StepFailure, StepRunner } from './step-runner.ts';
import { REPLAY_RUN, type ReplayStep } from './steps.ts';

export type StepState =
  | { phase: 'queued' | 'opening' | 'asking' | 'running' | 'waiting' | 'stopped' }
  | { phase: 'skipped' | 'failed'; reason: string }
  | ({ phase: 'compared' } & Comparison);

/** Whether to run a destructive tool, or to leave for another site. */
export type ReplayQuestion = { run: string } | { open: string };

export interface ReplayOptions {
  signal: AbortSignal;
  /** Load the first step's page afresh, so that the calls start from the state that it starts with. */
  fromFreshPage: boolean;
  /** Where the recorded site is now. Without it, the live page, if that has any of the tools. */
  baseUrl?: string;
  /** How long a call may run before it is cancelled. */
  callLimit?: number;
  /** They may change during the replay. */
  choices(): ReplayChoices;
  /** It must settle when the replay is stopped. */
  confirm(question: ReplayQuestion): Promise<boolean>;
  /** A form tool has been filled in, and waits to be submitted. */
  onWaiting?(call: CallRow): void;
  onState(index: number, state: StepState): void;
}

/** Runs recorded steps on a live page, with that page's own ids in place of the recorded ones. */
export class Replay {
  readonly carriedValues: CarriedValues;
  /** What each carry is in this run, once that is known. */
  readonly values = new Map<CarriedValue, unknown>();
  readonly #steps: readonly ReplayStep[];
  readonly #runner: StepRunner;
  readonly #options: ReplayOptions;
  readonly #base: string;
  readonly #given = new Set<string>();
  #index = 0;

  constructor(steps: readonly ReplayStep[], session: Session, options: ReplayOptions) {
    this.carriedValues = new CarriedValues(steps);
    this.#steps = steps;
    this.#runner = new StepRunner(session, options.signal);
    this.#options = options;
    const { top, tools } = surfaceOf(session.model);
    const names = new Set(tools.map(({ name }) => name));
    // A page with some of the tools is the same site, perhaps on another host.
    const isSameSite = top && steps.some(({ call }) => names.has(call.name));
    const visited = steps.flatMap(({ url, endUrl }) => [url, endUrl]);
    this.#base = options.baseUrl ?? (isSameSite ? baseOf(top.url, visited) : '');
  }

  /** Runs the steps in order. A step that differs does not end the replay. One that cannot be run does. */
  async run(): Promise<void> {
    for (const [index, step] of this.#steps.entries()) {
      this.#index = index;
      try {
        this.#report(await this.#take(step, index === 0 && this.#options.fromFreshPage ? 'load' : step.arrival));
      } catch (error) {
        if (this.#options.signal.aborted) return this.#report({ phase: 'stopped' });
        if (error instanceof StepFailure) return this.#report({ phase: 'failed', reason: error.message });
        throw error;
      }
    }
  }

  /** The carries that a step uses, less those that are switched off. */
  carriedInto(index: number): CarriedValue[] {
    return this.carriedValues.usedBy(index).filter((carry) => this.#isOn(carry));
  }

  #isOn({ text }: CarriedValue): boolean {
    return !this.#options.choices().uncarried?.includes(text);
  }

  async #take(step: ReplayStep, arrival: Arrival | undefined): Promise<StepState> {
    const runner = this.#runner;
    const tool = await this.#reach(step, arrival);
    if (step.obstacle) return { phase: 'skipped', reason: step.obstacle };
    await this.#readHeldValues();
    const used = this.carriedInto(this.#index);
    // The recorded id would name something else, or nothing.
    const lost = used.find((carry) => !carry.isHeld && isIdentifier(carry) && this.values.get(carry) === undefined);
    if (lost) return { phase: 'skipped', reason: `It needs ${describeOrigin(lost)}, which this replay did not get.` };
    const isDestructive = tool?.safety === 'destructive' || step.call.tool?.safety === 'destructive';
    if (isDestructive && !(await this.#ask({ run: step.call.name }))) {
      return { phase: 'skipped', reason: 'You chose not to run it.' };
    }
    this.#report({ phase: 'running' });
    const carried = this.#carry(parseJson(step.input), (carry) => used.includes(carry));
    const input = used.length > 0 ? JSON.stringify(carried) : step.input;
    addGiven(this.#given, input);
    const target = runner.find(step.call) ?? tool ?? (runner.top && { ref: step.call.ref, document: runner.top });
    if (!target) throw new StepFailure('The page has gone.');
    const { call } = await runner.call(target, {
      id: REPLAY_RUN + crypto.randomUUID(),
      input,
      navigates: step.navigates,
      overMcp: step.overMcp,
      patience: step.patience ?? this.#options.callLimit ?? Infinity,
      onProgress: (row) => {
        this.#report({ phase: row.status === 'waiting' ? 'waiting' : 'running' });
        if (row.status === 'waiting' && step.patience === undefined) this.#options.onWaiting?.(row);
      },
    });
    if (step.isSettled) await runner.until(() => false, QUIET_MS);
    const caughtUp = await runner.until(() => {
      const comparison = this.#compare(step, call);
      const differences = differencesIn(comparison, step.call.name, this.#options.choices());
      return differences.every(({ path }) => path[0] !== 'resources') && comparison;
    }, CATCH_UP_MS);
    return { phase: 'compared', ...(caughtUp ?? this.#compare(step, call)) };
  }

  #compare(step: ReplayStep, call: CallRow): Comparison {
    const { expected, actual } = pairOutcomes(step, call, this.#runner.session.model);
    for (const carry of this.carriedValues.from(this.#index, false)) {
      const value = this.carriedValues.locate(carry, actual, call);
      this.values.set(carry, value);
      // From now on it has to be that very id, and not just one of its kind.
      if (this.#isOn(carry)) this.#given.add(scalarText(value) ?? '');
    }
    return { call, actual, expected: byKind(this.#carry(expected, isIdentifier) as CallOutcome, actual, this.#given) };
  }

  #carry(value: unknown, applies: (carry: CarriedValue) => boolean): unknown {
    return this.carriedValues.substitute(value, this.#index, (carry, leaf) => {
      const live = applies(carry) && this.#isOn(carry) ? this.values.get(carry) : undefined;
      if (live === undefined || live === carry.value) return undefined;
      // The page gave "7" and the caller sent 7, or the other way round.
      if (typeof leaf === 'string') return typeof carry.value === 'string' ? live : scalarText(live);
      return typeof carry.value === 'string' ? (parseJson(scalarText(live) ?? '') ?? live) : live;
    });
  }

  async #readHeldValues(): Promise<void> {
    const { session } = this.#runner;
    for (const carry of this.carriedValues.from(this.#index, true)) {
      const uri = String(carry.path[1]);
      await this.#runner.refresh(uri);
      const locate = (): unknown[] | undefined => {
        const value = this.carriedValues.locate(carry, { resources: { [uri]: liveValue(session.model, uri) } });
        return value === undefined ? undefined : [value];
      };
      this.values.set(carry, (await this.#runner.until(locate, CATCH_UP_MS))?.[0]);
    }
  }

  #report(state: StepState): void {
    this.#options.onState(this.#index, state);
  }

  async #ask(question: ReplayQuestion): Promise<boolean> {
    this.#report({ phase: 'asking' });
    const agreed = await this.#options.confirm(question);
    this.#options.signal.throwIfAborted();
    return agreed;
  }

  /** Brings the page to where the step was recorded, if it has to, and waits for the tool. */
  async #reach(step: ReplayStep, arrival: Arrival | undefined): Promise<Tool | undefined> {
    const runner = this.#runner;
    const find = (): Tool | undefined => runner.find(step.call);
    const url = relocate(String(this.#carry(step.url, isIdentifier)), this.#steps[0]?.url ?? '', this.#base);
    const isThere = (): boolean => runner.top?.url === url;
    const isLost = !arrival && !step.isUnknown && !isThere() && !(await runner.until(find, CATCH_UP_MS));
    const hasToMove = url && (isLost || arrival === 'load' || (arrival === 'route' && !isThere()));
    if (hasToMove) {
      const isElsewhere = webUrl(url)?.origin !== runner.top?.origin;
      if (isElsewhere && !(await this.#ask({ open: url }))) throw new StepFailure(`You chose not to open ${url}.`);
      this.#report({ phase: 'opening' });
      await runner.open(url, arrival === 'route' && !isElsewhere ? 'route' : 'load');
    }
    const tool = step.isUnknown ? undefined : await runner.tool(step.call);
    if (hasToMove) await runner.awaitFirstState();
    return find() ?? tool;
  }
}

export type StepStatus = Exclude<StepState['phase'], 'compared'> | 'same' | 'different';

export function stepStatus(state: StepState, differences: readonly Difference[] | undefined): StepStatus {
  if (state.phase !== 'compared') return state.phase;
  return differences?.length === 0 ? 'same' : 'different';
}

/** A step that is the same need not have worked. */
export function hasFailed(state: StepState): boolean {
  return state.phase === 'compared' && isFailure(state.actual.status ?? 'ok');
}

/** Such as "3 same, 1 not run". */
export function tally(statuses: readonly StepStatus[]): string {
  const names: string[] = statuses.map((status) => (/^(same|different|skipped)$/.test(status) ? status : 'not run'));
  const counted = ['same', 'different', 'skipped', 'not run'].filter((name) => names.includes(name));
  return counted.map((name) => `${formatNumber(names.filter((other) => other === name).length)} ${name}`).join(', ');
}
