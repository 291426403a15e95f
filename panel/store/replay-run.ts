import { signal, type Signal } from '@preact/signals';
import type { ReplayChoices } from '../../src/engine/recording/format.ts';
import { Replay, type ReplayEntry, type ReplayQuestion } from '../../src/engine/replay/replay.ts';
import type { ReplayStep } from '../../src/engine/replay/steps.ts';
import type { LogState } from './log.ts';
import type { ViewNavigation } from './navigation.ts';

/** The part of the store in which a replay is shown. */
type Stage = LogState & ViewNavigation & { latestReplay: Signal<ReplayRun | undefined> };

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
  readonly #store: Stage;
  readonly #controller = new AbortController();

  constructor(
    store: Stage,
    steps: readonly ReplayStep[],
    options: Pick<ReplayRun, 'fromFreshPage' | 'hasPlaceholders' | 'choices'>,
  ) {
    this.#store = store;
    this.fromFreshPage = options.fromFreshPage;
    this.hasPlaceholders = options.hasPlaceholders;
    this.choices = options.choices;
    const replay = new Replay(steps, store.session, {
      signal: this.#controller.signal,
      start: this.fromFreshPage ? 'reload' : 'live',
      choices: () => this.choices.value,
      confirm: (question) => this.#ask(question),
      onState: ({ index }) => (this.progress.value = { current: index, isOver: false }),
    });
    this.entries = replay.entries;
    void replay.run().finally(() => (this.progress.value = { ...this.progress.value, isOver: true }));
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
      this.question.value = { ...question, answer };
      this.#store.view.value = 'Timeline';
      this.#store.isReplayShown.value = true;
    });
  }
}

export function startReplay(...args: ConstructorParameters<typeof ReplayRun>): void {
  const [{ latestReplay, isReplayShown }] = args;
  latestReplay.value?.stop();
  latestReplay.value = new ReplayRun(...args);
  isReplayShown.value = true;
}
