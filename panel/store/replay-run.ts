import { batch, signal, type Signal } from '@preact/signals';
import type { Difference } from '../../src/common/diff.ts';
import { compareOutcomes, type IgnoredPath, pathsFor } from '../../src/engine/replay/outcome.ts';
import { type Question, replay, type StepState } from '../../src/engine/replay/run.ts';
import type { Step } from '../../src/engine/replay/steps.ts';
import { LogState } from './log.ts';
import { ViewNavigation } from './navigation.ts';

interface Surroundings extends Pick<LogState & ViewNavigation, 'session' | 'view'> {
  latestReplay: Signal<ReplayRun | undefined>;
  isReplayShown: Signal<boolean>;
  ignoredPaths: Signal<readonly IgnoredPath[]>;
}

export interface Entry {
  number: number;
  step: Step;
  state: StepState;
  /** The differences last worked out, and the ignored paths that they were worked out with. */
  compared?: { ignored: readonly IgnoredPath[]; differences: Difference[] };
}

/** Undefined until the step has been compared. */
export function differencesOf(entry: Entry, ignored: readonly IgnoredPath[]): Difference[] | undefined {
  const { state, step } = entry;
  if (state.phase !== 'compared') return undefined;
  if (entry.compared?.ignored !== ignored) {
    const differences = compareOutcomes(state.expected, state.actual, pathsFor(step.call.name, ignored));
    entry.compared = { ignored, differences };
  }
  return entry.compared.differences;
}

/** One replay on the live page, as the view follows it. */
export class ReplayRun {
  /** They change in place, and `progress` says when. */
  readonly entries: Entry[];
  readonly progress = signal({ current: 0, isOver: false });
  readonly question = signal<(Question & { answer: (agreed: boolean) => void }) | undefined>(undefined);
  /** The step that the person picked. Until then, the view shows the one most worth seeing. */
  readonly picked = signal<Entry | undefined>(undefined);
  readonly fromFreshPage: boolean;
  /** The inputs are a shared recording's placeholders. */
  readonly hasPlaceholders: boolean;
  readonly #store: Surroundings;
  readonly #controller = new AbortController();

  constructor(
    store: Surroundings,
    steps: readonly Step[],
    options: Pick<ReplayRun, 'fromFreshPage' | 'hasPlaceholders'>,
  ) {
    this.#store = store;
    this.entries = steps.map((step, index) => ({ number: index + 1, step, state: { phase: 'queued' } }));
    this.fromFreshPage = options.fromFreshPage;
    this.hasPlaceholders = options.hasPlaceholders;
  }

  get steps(): Step[] {
    return this.entries.map(({ step }) => step);
  }

  async run(): Promise<void> {
    try {
      await replay(this.steps, this.#store.session, {
        signal: this.#controller.signal,
        fromFreshPage: this.fromFreshPage,
        ignored: ({ call }) => pathsFor(call.name, this.#store.ignoredPaths.value),
        confirm: (question) => this.#ask(question),
        onState: (current, state) => {
          Object.assign(this.entries[current] ?? {}, { state });
          this.progress.value = { current, isOver: false };
        },
      });
    } finally {
      this.progress.value = { ...this.progress.value, isOver: true };
    }
  }

  stop(): void {
    this.#controller.abort();
    this.question.value?.answer(false);
  }

  #ask(question: Question): Promise<boolean> {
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
