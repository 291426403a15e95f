import type { ReadonlySignal } from '@preact/signals';

/** Like `subscribe`, without its first call, which reports no change. Returns a function that stops. */
export function watch(source: ReadonlySignal<unknown>, onChange: () => void): () => void {
  let started = false;
  const stop = source.subscribe(() => {
    if (started) onChange();
  });
  started = true;
  return stop;
}
