const kept = new Map();

/** Makes a thing once for all the files that this worker runs. */
export function keep<Thing>(key: string, make: () => Thing): Thing {
  if (!kept.has(key)) kept.set(key, make());
  return kept.get(key);
}
