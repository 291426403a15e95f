import { signal, type Signal } from '@preact/signals';
import { getOrCreate } from '../../src/common/maps.ts';
import type { ReplayChoices } from '../../src/engine/recording/format.ts';
import type { Framework } from '../../src/engine/replay/generate.ts';
import { LogState } from './log.ts';
import type { ReplayRun } from './replay-run.ts';

export type TestKind = Framework | 'evals';

const choicesByLog = new WeakMap<object, Signal<ReplayChoices>>();

/** What replays of the log on show ignore, and do not carry. A recording brings its own, and an export saves them. */
export function shownChoices({ shownLog, recording }: Pick<LogState, 'shownLog' | 'recording'>): Signal<ReplayChoices> {
  return getOrCreate(choicesByLog, shownLog(), () => signal(recording.value?.header.replay ?? {}));
}

export class Replays {
  /** The latest replay, running or over. */
  readonly latestReplay = signal<ReplayRun | undefined>(undefined);
  readonly testKind = signal<TestKind>('puppeteer');
}
