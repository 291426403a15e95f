import { signal } from '@preact/signals';

export interface Transfer {
  label: string;
  /** From 0 to 1. */
  share: number;
  cancel: () => void;
}

/** The export or import that is under way. */
export const transfer = signal<Transfer | undefined>(undefined);
/** What the last one had to say. */
export const notice = signal<{ isError: boolean; text: string } | undefined>(undefined);

export async function exportRecording(shared: boolean): Promise<void> {
  await (await import('./transfers.ts')).save(shared);
}

export async function importRecording(file: File): Promise<void> {
  await (await import('./transfers.ts')).open(file);
}
