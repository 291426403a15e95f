import { batch, signal } from '@preact/signals';
import browser from 'webextension-polyfill';
import type { Difference } from '../../src/common/diff.ts';
import { compareOutcomes, type IgnoredPath, pathsFor } from '../../src/engine/replay/outcome.ts';
import { type LivePage, type Question, replay, type StepState } from '../../src/engine/replay/run.ts';
import type { Arrival, Step } from '../../src/engine/replay/steps.ts';
import { session } from '../store/log.ts';
import { view } from '../store/navigation.ts';
import { ignoredPaths, isReplayShown, latestReplay } from './state.ts';

/** Runs in the page, so it uses nothing from outside itself. */
function openInPage(url: string, arrival: Arrival): void {
  const isSamePage = url.split('#')[0] === location.href.split('#')[0];
  if (arrival === 'load' && isSamePage) {
    history.replaceState(null, '', url);
    location.reload();
  } else if (arrival === 'load' || (isSamePage && url.includes('#'))) location.assign(url);
  else {
    // Routers follow this as they do the Back button.
    history.pushState(null, '', url);
    dispatchEvent(new PopStateEvent('popstate'));
  }
}

const livePage: LivePage = {
  model: () => session.log.model,
  send: (doc, command) => session.send(doc, command),
  open: (...args) => void browser.devtools.inspectedWindow.eval(`(${String(openInPage)})(...${JSON.stringify(args)})`),
};

export interface Entry {
  number: number;
  step: Step;
  state: StepState;
  /** The differences last worked out, and the ignored paths that they were worked out with. */
  compared?: { ignored: readonly IgnoredPath[]; differences: Difference[] };
}

/** Undefined until the step has been compared. */
export function differencesOf(entry: Entry): Difference[] | undefined {
  const { state, step } = entry;
  const ignored = ignoredPaths.value;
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
  readonly #controller = new AbortController();

  constructor(steps: readonly Step[], options: Pick<ReplayRun, 'fromFreshPage' | 'hasPlaceholders'>) {
    this.entries = steps.map((step, index) => ({ number: index + 1, step, state: { phase: 'queued' } }));
    this.fromFreshPage = options.fromFreshPage;
    this.hasPlaceholders = options.hasPlaceholders;
  }

  get steps(): Step[] {
    return this.entries.map(({ step }) => step);
  }

  async run(): Promise<void> {
    try {
      await replay(this.steps, livePage, {
        signal: this.#controller.signal,
        fromFreshPage: this.fromFreshPage,
        ignored: ({ call }) => pathsFor(call.name, ignoredPaths.value),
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
        view.value = 'Timeline';
        isReplayShown.value = true;
      });
    });
  }
}

export function startReplay(...args: ConstructorParameters<typeof ReplayRun>): void {
  const run = new ReplayRun(...args);
  latestReplay.value?.stop();
  batch(() => {
    latestReplay.value = run;
    isReplayShown.value = true;
  });
  void run.run();
}
