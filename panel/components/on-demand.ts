import { signal } from '@preact/signals';

/** Gives a module that is loaded when first asked for. A component that asked is redrawn when it arrives. */
export function onDemand<Module>(load: () => Promise<Module>): () => Module | undefined {
  const loaded = signal<Module | undefined>(undefined);
  let loading: Promise<unknown> | undefined;
  return () => {
    loading ??= load().then((module) => (loaded.value = module));
    return loaded.value;
  };
}
