import { signal } from '@preact/signals';

interface OnDemand<Module> {
  /** Undefined until it has loaded. A component that asked is redrawn when it arrives. */
  (): Module | undefined;
  load: () => Promise<Module>;
}

/** Gives a module that is loaded when first asked for. */
export function onDemand<Module>(importModule: () => Promise<Module>): OnDemand<Module> {
  const loaded = signal<Module | undefined>(undefined);
  let loading: Promise<Module> | undefined;
  const load = (): Promise<Module> => (loading ??= importModule().then((module) => (loaded.value = module)));
  const current = (): Module | undefined => {
    void load();
    return loaded.value;
  };
  return Object.assign(current, { load });
}
