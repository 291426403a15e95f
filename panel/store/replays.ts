import { computed, signal } from '@preact/signals';
import type { Framework } from '../../src/engine/replay/generate.ts';
import type { IgnoredPath } from '../../src/engine/replay/outcome.ts';
import { LogState } from './log.ts';
import { ViewNavigation } from './navigation.ts';
import { ReplayRun } from './replay-run.ts';

export class Replays {
  /** The latest replay, running or over. */
  readonly latestReplay = signal<ReplayRun | undefined>(undefined);
  /** The replay takes the Timeline's place. It carries on when it is not on show. */
  readonly isReplayShown = signal(false);
  /** These hold for every replay and generated test, until DevTools closes. */
  readonly ignoredPaths = signal<readonly IgnoredPath[]>([]);
  readonly framework = signal<Framework>('puppeteer');

  constructor({ selectedRow, timelineQuery, recording }: LogState & ViewNavigation) {
    // Whatever leads to a row, a filter or another log wants the Timeline itself.
    for (const destination of [computed(() => selectedRow.value?.id), timelineQuery, recording]) {
      destination.subscribe(() => (this.isReplayShown.value = false));
    }
  }
}
