import { batch, signal } from '@preact/signals';
import { checkText, type Report, tooLarge } from '../../../../src/engine/mcp/check-text.ts';
import { TEXT_SIZE } from '../../../../src/engine/mcp/limits.ts';

/** A longer text is kept out of the field, which would take seconds to lay it out, and is checked in a worker. */
export const EDITABLE_SIZE = 200_000;

// These live only as long as the panel does. Nothing here is ever stored or recorded.
export const text = signal('');
export const report = signal<Report | undefined>(undefined);
/** Why there is no report, for a text that is not empty. */
export const obstacle = signal<string | undefined>(undefined);

let worker: Worker | undefined;

function settle(found: Report | undefined, why?: string): void {
  worker?.terminate();
  worker = undefined;
  batch(() => {
    report.value = found;
    obstacle.value = why;
  });
}

export function setText(next: string): void {
  text.value = next;
  if (next.length <= EDITABLE_SIZE || next.length > TEXT_SIZE) {
    return settle(next.length <= EDITABLE_SIZE && next.trim() === '' ? undefined : checkText(next));
  }
  settle(undefined, 'Checking…');
  worker = new Worker(new URL('./worker.ts', import.meta.url), { type: 'module' });
  worker.addEventListener('message', ({ data }: MessageEvent<Report>) => settle(data));
  worker.addEventListener('error', () => settle(undefined, 'The check could not finish. Try a part of the text.'));
  worker.postMessage(next);
}

export async function setFile(file: File): Promise<void> {
  if (file.size > TEXT_SIZE) {
    text.value = '';
    return settle(tooLarge());
  }
  try {
    setText(await file.text());
  } catch {
    settle(undefined, `${file.name} could not be read. Drop a text file.`);
  }
}
