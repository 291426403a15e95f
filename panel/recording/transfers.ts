import { clip } from '../../src/common/text.ts';
import { surfaceOf } from '../../src/engine/model/surface.ts';
import { FILE_BYTES, RecordingError } from '../../src/engine/recording/format.ts';
import { readRecording } from '../../src/engine/recording/read.ts';
import type { Job } from '../../src/engine/recording/slices.ts';
import { fileNameOf, writeRecording } from '../../src/engine/recording/write.ts';
import { recording, shownLog } from '../store/log.ts';
import { notice, transfer } from './state.ts';

/** The browser reads a download's blob after the click has returned. */
const DOWNLOAD_MS = 60_000;

/** Runs one transfer with its progress on show. A new one takes the place of any that is under way. */
async function withProgress(label: string, failure: string, work: (job: Job) => Promise<void>): Promise<void> {
  transfer.value?.cancel();
  const controller = new AbortController();
  const { signal } = controller;
  const cancel = (): void => {
    controller.abort();
    transfer.value = undefined;
  };
  const onProgress = (share: number): void => {
    if (!signal.aborted) transfer.value = { label, share, cancel };
  };
  notice.value = undefined;
  onProgress(0);
  try {
    await work({ signal, onProgress });
  } catch (error) {
    const cause = error instanceof RecordingError ? error.message : String(error);
    if (!signal.aborted) notice.value = { isError: true, text: `${failure} ${cause}` };
  }
  if (!signal.aborted) transfer.value = undefined;
}

function download(file: Blob, name: string): void {
  const href = URL.createObjectURL(file);
  Object.assign(document.createElement('a'), { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), DOWNLOAD_MS);
}

export function save(forSharing: boolean): Promise<void> {
  const log = shownLog();
  const { exportedAt = Date.now(), shared, missing } = recording.value?.header ?? {};
  const about = { exportedAt, shared: forSharing || shared, missing };
  const name = fileNameOf(surfaceOf(log.model).top?.url, about);
  return withProgress('Exporting', 'The recording could not be exported.', async (job) => {
    const file = forSharing
      ? await (await import('../../src/engine/recording/sharing/share.ts')).writeForSharing(log, about, job)
      : await writeRecording([...log.events], about, job);
    job.signal?.throwIfAborted();
    download(file, name);
    if (file.size > FILE_BYTES) {
      const text = `${name} was saved, but is over the ${FILE_BYTES / 2 ** 20} MB that can be imported. Clear the log, and record a shorter run.`;
      notice.value = { isError: true, text };
    } else if (forSharing) {
      const text = `Saved with placeholders for values, query strings and ids. Tool definitions, field names, hosts and the words in paths are kept, so look it over before you share it.`;
      notice.value = { isError: false, text };
    }
  });
}

export function open(file: File): Promise<void> {
  const name = clip(file.name, 100);
  return withProgress(`Opening ${name}`, `${name} was not opened.`, async (job) => {
    const opened = await readRecording(file, job);
    job.signal?.throwIfAborted();
    recording.value = { name, ...opened };
  });
}
