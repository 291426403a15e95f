import { scalarText } from '../../common/exact-json.ts';
import { parseJson } from '../../common/json.ts';
import { QUIET_MS } from '../model/actions.ts';
import { surfaceOf } from '../model/surface.ts';
import type { CallRow, Tool } from '../model/types.ts';
import type { ReplayChoices } from '../recording/format.ts';
import type { Arrival } from '../session/host.ts';
import type { Session } from '../session/session.ts';
import { Carries, describeOrigin } from './carries.ts';
import { differencesIn } from './choices.ts';
import { addGiven, type Comparison, pairOutcomes } from './comparison.ts';
import { byKind } from './differences.ts';
import { CATCH_UP_MS, Stepper, StepFailure } from './stepper.ts';
import { type Carry, isIdentifier } from './origins.ts';
import { liveValue, type Outcome } from './outcome.ts';
import { baseOf, relocate, webUrl } from './places.ts';
import { REPLAY_RUN, type Step } from './steps.ts';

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
  /** Where the recorded site is now. Without it, the live page, if that has any of the tools. */
  baseUrl?: string;
  /** How long a call may run before it is cancelled. */
  callLimit?: number;
  /** They may change during the replay. */
  choices(): ReplayChoices;
  /** It must settle when the replay is stopped. */
  confirm(question: Question): Promise<boolean>;
  /** A form tool has been filled in, and waits to be submitted. */
  onWaiting?(call: CallRow): void;
  onState(index: number, state: StepState): void;
}

/** Runs recorded steps on a live page, with that page's own ids in place of the recorded ones. */
export class Replay {
  readonly carries: Carries;
  /** What each carry is in this run, once that is known. */
  readonly values = new Map<Carry, unknown>();
  readonly #steps: readonly Step[];
  readonly #stepper: Stepper;
  readonly #options: ReplayOptions;
  readonly #base: string;
  readonly #given = new Set<string>();
  #index = 0;

  constructor(steps: readonly Step[], session: Session, options: ReplayOptions) {
    this.carries = new Carries(steps);
    this.#steps = steps;
    this.#stepper = new Stepper(session, options.signal);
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
  carriedInto(index: number): Carry[] {
    return this.carries.usedBy(index).filter((carry) => this.#isOn(carry));
  }

  #isOn({ text }: Carry): boolean {
    return !this.#options.choices().uncarried?.includes(text);
  }

  async #take(step: Step, arrival: Arrival | undefined): Promise<StepState> {
    const stepper = this.#stepper;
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
    const target = stepper.find(step.call) ?? tool ?? (stepper.top && { ref: step.call.ref, document: stepper.top });
    if (!target) throw new StepFailure('The page has gone.');
    const { call } = await stepper.call(target, {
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
    if (step.isSettled) await stepper.until(() => false, QUIET_MS);
    const caughtUp = await stepper.until(() => {
      const comparison = this.#compare(step, call);
      const differences = differencesIn(comparison, step.call.name, this.#options.choices());
      return differences.every(({ path }) => path[0] !== 'resources') && comparison;
    }, CATCH_UP_MS);
    return { phase: 'compared', ...(caughtUp ?? this.#compare(step, call)) };
  }

  #compare(step: Step, call: CallRow): Comparison {
    const { expected, actual } = pairOutcomes(step, call, this.#stepper.session.model);
    for (const carry of this.carries.from(this.#index, false)) {
      const value = this.carries.locate(carry, actual, call);
      this.values.set(carry, value);
      // From now on it has to be that very id, and not just one of its kind.
      if (this.#isOn(carry)) this.#given.add(scalarText(value) ?? '');
    }
    return { call, actual, expected: byKind(this.#carry(expected, isIdentifier) as Outcome, actual, this.#given) };
  }

  #carry(value: unknown, applies: (carry: Carry) => boolean): unknown {
    return this.carries.substitute(value, this.#index, (carry, leaf) => {
      const live = applies(carry) && this.#isOn(carry) ? this.values.get(carry) : undefined;
      if (live === undefined || live === carry.value) return undefined;
      // The page gave "7" and the caller sent 7, or the other way round.
      if (typeof leaf === 'string') return typeof carry.value === 'string' ? live : scalarText(live);
      return typeof carry.value === 'string' ? (parseJson(scalarText(live) ?? '') ?? live) : live;
    });
  }

  async #readHeldValues(): Promise<void> {
    const { session } = this.#stepper;
    for (const carry of this.carries.from(this.#index, true)) {
      const uri = String(carry.path[1]);
      await this.#stepper.refresh(uri);
      const locate = (): unknown[] | undefined => {
        const value = this.carries.locate(carry, { resources: { [uri]: liveValue(session.model, uri) } });
        return value === undefined ? undefined : [value];
      };
      this.values.set(carry, (await this.#stepper.until(locate, CATCH_UP_MS))?.[0]);
    }
  }

  #report(state: StepState): void {
    this.#options.onState(this.#index, state);
  }

  async #ask(question: Question): Promise<boolean> {
    this.#report({ phase: 'asking' });
    const agreed = await this.#options.confirm(question);
    this.#options.signal.throwIfAborted();
    return agreed;
  }

  /** Brings the page to where the step was recorded, if it has to, and waits for the tool. */
  async #reach(step: Step, arrival: Arrival | undefined): Promise<Tool | undefined> {
    const stepper = this.#stepper;
    const find = (): Tool | undefined => stepper.find(step.call);
    const url = relocate(String(this.#carry(step.url, isIdentifier)), this.#steps[0]?.url ?? '', this.#base);
    const isThere = (): boolean => stepper.top?.url === url;
    const isLost = !arrival && !step.isUnknown && !isThere() && !(await stepper.until(find, CATCH_UP_MS));
    const hasToMove = url && (isLost || arrival === 'load' || (arrival === 'route' && !isThere()));
    if (hasToMove) {
      const isElsewhere = webUrl(url)?.origin !== stepper.top?.origin;
      if (isElsewhere && !(await this.#ask({ open: url }))) throw new StepFailure(`You chose not to open ${url}.`);
      this.#report({ phase: 'opening' });
      await stepper.open(url, arrival === 'route' && !isElsewhere ? 'route' : 'load');
    }
    const tool = step.isUnknown ? undefined : await stepper.tool(step.call);
    if (hasToMove) await stepper.awaitFirstState();
    return find() ?? tool;
  }
}
