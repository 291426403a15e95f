import { signal } from '@preact/signals';

/** Mistakes that real sites make. Search the demo for `hasFault` to see each one. */
export const FAULTS = [
  { id: 'rare-crash', hint: 'Press Probe all in Tools: one rare search crashes, and the probe finds it.' },
  { id: 'echo', hint: 'Add to cart: the cart is pushed twice, first with a stale total.' },
  { id: 'unchanged-push', hint: 'Add to cart: the search is pushed again, with the same value.' },
  { id: 'suppressed-push', hint: 'Add to cart: the route signals too, and its push is dropped.' },
  { id: 'missed-push', hint: 'Type in the search box: agents are never told.' },
  { id: 'getter-error', hint: 'Open Orders: reading the route throws.' },
  { id: 'readonly-wrote', hint: 'Run products.search with a query: it changes the search.' },
  { id: 'bad-definitions', hint: 'Open Audit, then run the new tools to find more.' },
  { id: 'broken-tool', hint: 'Replay a cart.add call: it now adds one too many.' },
  { id: 'slow-request', hint: 'Run cart.add: it waits for a request that fails, and says that all is well.' },
  { id: 'race', hint: 'Run shop.navigate with the query "coffee", then at once with "mug": the older call wins.' },
] as const;

type FaultId = (typeof FAULTS)[number]['id'];

const planted = signal<ReadonlySet<string>>(new Set());

export function hasFault(id: FaultId): boolean {
  return planted.value.has(id);
}

export function setFault(id: FaultId, on: boolean): void {
  const next = new Set(planted.value);
  if (on) next.add(id);
  else next.delete(id);
  planted.value = next;
  // In the address, it outlasts a reload.
  const url = new URL(location.href);
  if (next.size > 0) url.searchParams.set('faults', [...next].join(','));
  else url.searchParams.delete('faults');
  history.replaceState(null, '', url);
}

/** Plants the faults in a comma-separated list, and returns the names in it that are not faults. */
export function plantFaults(list: string): string[] {
  const names = list.split(/[\s,]+/).filter(Boolean);
  planted.value = new Set(names);
  return names.filter((name) => !FAULTS.some(({ id }) => id === name));
}
