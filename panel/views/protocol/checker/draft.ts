import { signal } from '@preact/signals';
import { checkText, type TextReport, tooLarge } from '../../../../src/engine/mcp/check-text.ts';
import { TEXT_SIZE } from '../../../../src/engine/mcp/limits.ts';
import { viewState } from '../../../store/store.ts';

/** A longer text is kept out of the field, which would take seconds to lay it out, and is checked in a worker. */
export const EDITABLE_SIZE = 200_000;

/** The checker's text and its report. They live only as long as the panel does, and are never stored or recorded. */
class CheckerDraft {
  readonly text = signal('');
  readonly report = signal<TextReport | undefined>(undefined);
  /** Why there is no report, for a text that is not empty. */
  readonly obstacle = signal<string | undefined>(undefined);
  #worker: Worker | undefined;

  setText = (next: string): void => {
    this.text.value = next;
    if (next.length <= EDITABLE_SIZE || next.length > TEXT_SIZE) {
      return this.#settle(next.length <= EDITABLE_SIZE && next.trim() === '' ? undefined : checkText(next));
    }
    this.#settle(undefined, 'Checking…');
    this.#worker = new Worker(new URL('./worker.ts', import.meta.url), { type: 'module' });
    this.#worker.addEventListener('message', ({ data }: MessageEvent<TextReport>) => this.#settle(data));
    this.#worker.addEventListener('error', () =>
      this.#settle(undefined, 'The check could not finish. Try a part of the text.'),
    );
    this.#worker.postMessage(next);
  };

  setFile = async (file: File): Promise<void> => {
    if (file.size > TEXT_SIZE) {
      this.text.value = '';
      return this.#settle(tooLarge());
    }
    await file
      .text()
      .then(this.setText, () => this.#settle(undefined, `${file.name} could not be read. Drop a text file.`));
  };

  #settle(found: TextReport | undefined, why?: string): void {
    this.#worker?.terminate();
    this.#worker = undefined;
    this.report.value = found;
    this.obstacle.value = why;
  }
}

export const useCheckerDraft = viewState(() => new CheckerDraft());
