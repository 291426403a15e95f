import { batch, signal, type Signal } from '@preact/signals';
import type { Difference } from '../../src/common/diff.ts';
import type { ReplayChoices } from '../../src/engine/recording/format.ts';
import type { CarriedValue } from '../../src/engine/replay/carried-values.ts';
import { differencesIn } from '../../src/engine/replay/differences.ts';
import {
  type ReplayQuestion,
  Replay,
  stepStatus,
  type StepState,
  type StepStatus,
} from '../../src/engine/replay/replay.ts';
import type { ReplayStep } from '../../src/engine/replay/steps.ts';
import type { LogState } from './log.ts';
import type { ViewNavigation } from './navigation.ts';

/** The part of the store in which a replay is shown. */
type Stage = LogState &
  ViewNavigation & { latestReplay: Signal<ReplayRun | undefined>; isReplayShown: Signal<boolean> };

export interface ReplayEntry {
  number: number;
  step: ReplayStep;
  state: StepState;
  /** The differences last worked out, and the choices that they were worked out with. */
  compared?: { choices: ReplayChoices; differences: Difference[] };
}

/** One replay on the live page, as the view follows it. */
export class ReplayRun {
  /** They change in place, and `progress` says when. */
  readonly entries: ReplayEntry[];
  readonly progress = signal({ current: 0, isOver: false });
  readonly question = signal<(ReplayQuestion & { answer: (agreed: boolean) => void }) | undefined>(undefined);
  /** The step that the person picked. Until then, the view shows the one most worth seeing. */
  readonly picked = signal<ReplayEntry | undefined>(undefined);
  readonly fromFreshPage: boolean;
  /** The inputs are a shared recording's placeholders. */
  readonly hasPlaceholders: boolean;
  /** Those of the log that the steps came from. */
  readonly choices: Signal<ReplayChoices>;
  readonly replay: Replay;
  readonly #store: Stage;
  readonly #controller = new AbortController();

  constructor(
    store: Stage,
    steps: readonly ReplayStep[],
    options: Pick<ReplayRun, 'fromFreshPage' | 'hasPlaceholders' | 'choices'>,
  ) {
    this.#store = store;
    this.entries = steps.map((step, index) => ({ number: index + 1, step, state: { phase: 'queued' } }));
    this.fromFreshPage = options.fromFreshPage;
    this.hasPlaceholders = options.hasPlaceholders;
    this.choices = options.choices;
    this.replay = new Replay(steps, store.session, {
      signal: this.#controller.signal,
      fromFreshPage: this.fromFreshPage,
      choices: () => this.choices.peek(),
      confirm: (question) => this.#ask(question),
      onState: (current, state) => {
        Object.assign(this.entries[current] ?? {}, { state });
        this.progress.value = { current, isOver: false };
      },
    });
  }

  get steps(): ReplayStep[] {
    return this.entries.map(({ step }) => step);
  }

  /** Undefined until the step has been compared. */
  differencesOf(entry: ReplayEntry): Difference[] | undefined {
    const { state, step } = entry;
    const choices = this.choices.value;
    if (state.phase !== 'compared') return undefined;
    if (entry.compared?.choices !== choices) {
      entry.compared = { choices, differences: differencesIn(state, step.call.name, choices) };
    }
    return entry.compared.differences;
  }

  /** Undefined until the replay has come to where the page gives it. */
  carriedValue(carry: CarriedValue): unknown {
    return this.progress.value.current >= carry.step ? this.replay.values.get(carry) : undefined;
  }

  stepStatus(entry: ReplayEntry): StepStatus {
    return stepStatus(entry.state, this.differencesOf(entry));
  }

  async run(): Promise<void> {
    try {
      await this.replay.run();
    } finally {
      this.progress.value = { ...this.progress.value, isOver: true };
    }
  }

  stop(): void {
    this.#controller.abort();
    this.question.value?.answer(false);
  }

  #ask(question: ReplayQuestion): Promise<boolean> {
    return new Promise((resolve) => {
      const answer = (agreed: boolean): void => {
        this.question.value = undefined;
        resolve(agreed);
      };
      batch(() => {
        this.question.value = { ...question, answer };
        this.#store.view.value = 'Timeline';
        this.#store.isReplayShown.value = true;
      });
    });
  }
}

export function startReplay(...args: ConstructorParameters<typeof ReplayRun>): void {
  const [{ latestReplay, isReplayShown }] = args;
  const run = new ReplayRun(...args);
  latestReplay.value?.stop();
  batch(() => {
    latestReplay.value = run;
    isReplayShown.value = true;
  });
  void run.run();
}
