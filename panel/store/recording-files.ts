import { formatNumber, megabytes } from '../../src/common/text.ts';
import { EventLog } from '../../src/engine/log/event-log.ts';
import { surfaceOf } from '../../src/engine/model/surface.ts';
import { FILE_BYTES, type Header } from '../../src/engine/recording/format.ts';
import type { Job } from '../../src/engine/recording/slices.ts';
import { eventsToSave, fileNameOf, writeRecording } from '../../src/engine/recording/write.ts';
import type { Notice } from './log.ts';

export { readRecording } from '../../src/engine/recording/read.ts';

/** The browser reads a download's blob after the click has returned. */
const DOWNLOAD_MS = 60_000;

function download(file: Blob, name: string): void {
  const href = URL.createObjectURL(file);
  Object.assign(document.createElement('a'), { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), DOWNLOAD_MS);
}

/** Downloads a log. `header` is that of the file that it came from. */
export async function save(
  log: EventLog,
  header: Partial<Header>,
  forSharing: boolean,
  job: Job,
): Promise<Notice | undefined> {
  const { exportedAt = Date.now(), shared, missing, replay } = header;
  const about = { exportedAt, shared: forSharing || shared, missing, replay };
  const name = fileNameOf(surfaceOf(log.model).top?.url, about);
  const file: Blob & { stayed?: string[] } = forSharing
    ? await (await import('../../src/engine/recording/sharing/share.ts')).writeForSharing(log, about, job)
    : await writeRecording(await eventsToSave(log), about, job);
  job.signal?.throwIfAborted();
  download(file, name);
  const { stayed } = file;
  if (file.size > FILE_BYTES) {
    const text = `${name} was saved, but is over the ${megabytes(FILE_BYTES)} that can be imported. Clear the log, and record a shorter run.`;
    return { isError: true, text, strings: stayed };
  }
  if (!stayed) return undefined;
  const left =
    stayed.length > 0
      ? `Of the page’s own text, it holds only ${stayed.length > 1 ? `these ${formatNumber(stayed.length)} names` : 'this name'}:`
      : 'It holds none of the page’s own text.';
  return { isError: false, text: `Saved for sharing. ${left}`, strings: stayed };
}
