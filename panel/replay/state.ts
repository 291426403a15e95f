import { computed, signal } from '@preact/signals';
import type { Framework } from '../../src/engine/replay/generate.ts';
import type { IgnoredPath } from '../../src/engine/replay/outcome.ts';
import { recording } from '../store/log.ts';
import { selectedRow, timelineQuery } from '../store/navigation.ts';
import { onDemand } from '../store/on-demand.ts';
import type { ReplayRun } from './replay-run.ts';

export const replayKit = onDemand(() => import('./kit.ts'));

/** The latest replay, running or over. */
export const latestReplay = signal<ReplayRun | undefined>(undefined);
/** The replay takes the Timeline's place. It carries on when it is not on show. */
export const isReplayShown = signal(false);
/** These hold for every replay and generated test, until DevTools closes. */
export const ignoredPaths = signal<readonly IgnoredPath[]>([]);
export const framework = signal<Framework>('puppeteer');

// Whatever leads to a row, a filter or another log wants the Timeline itself.
for (const destination of [computed(() => selectedRow.value?.id), timelineQuery, recording]) {
  destination.subscribe(() => (isReplayShown.value = false));
}
