import { signal } from '@preact/signals';
import { clip, messageOf } from '../../src/common/text.ts';
import type { Job } from '../../src/engine/recording/slices.ts';
import { LogState } from './log.ts';
import { shownChoices } from './replays.ts';

export interface Transfer {
  label: string;
  /** From 0 to 1. */
  share: number;
  cancel: () => void;
}

const loadFiles = (): Promise<typeof import('./recording-files.ts')> => import('./recording-files.ts');

/** Exports and imports, one at a time, with their progress. */
export class Transfers {
  readonly transfer = signal<Transfer | undefined>(undefined);
  readonly #log: LogState;

  constructor(log: LogState) {
    this.#log = log;
  }

  exportRecording = (forSharing: boolean): Promise<void> =>
    this.#run('Exporting', 'The recording could not be exported.', async (job) => {
      const { notice, shownLog, recording } = this.#log;
      const choices = shownChoices(this.#log).value;
      const about = { ...recording.value?.header, replay: Object.keys(choices).length > 0 ? choices : undefined };
      notice.value = await (await loadFiles()).save(shownLog(), about, forSharing, job);
    });

  importRecording = (file: File): Promise<void> => {
    const name = clip(file.name, 100);
    return this.#run(`Opening ${name}`, `${name} was not opened.`, async (job) => {
      const opened = await (await loadFiles()).readRecording(file, job);
      job.signal?.throwIfAborted();
      this.#log.recording.value = { name, ...opened };
    });
  };

  async #run(label: string, failure: string, work: (job: Job) => Promise<void>): Promise<void> {
    const { transfer } = this;
    const { notice } = this.#log;
    transfer.value?.cancel();
    const controller = new AbortController();
    const cancel = (): void => {
      controller.abort();
      transfer.value = undefined;
    };
    const onProgress = (share: number): void => {
      if (!controller.signal.aborted) transfer.value = { label, share, cancel };
    };
    notice.value = undefined;
    onProgress(0);
    try {
      await work({ signal: controller.signal, onProgress });
    } catch (error) {
      if (!controller.signal.aborted) notice.value = { isError: true, text: `${failure} ${messageOf(error)}` };
    }
    if (!controller.signal.aborted) transfer.value = undefined;
  }
}
