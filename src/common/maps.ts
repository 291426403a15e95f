interface AnyMap<Key, Value> {
  get(key: Key): Value | undefined;
  has(key: Key): boolean;
  set(key: Key, value: Value): unknown;
}

/** A key's value in a Map or a WeakMap, which is made and stored if there is none yet. */
export function getOrCreate<Key, Value>(map: AnyMap<Key, Value>, key: Key, create: () => NoInfer<Value>): Value {
  const known = map.get(key);
  if (known !== undefined || map.has(key)) return known as Value;
  const created = create();
  map.set(key, created);
  return created;
}

/** Works out its answer once for each object, and keeps it for as long as the object lives. */
export function memoize<Key extends object, Value>(compute: (key: Key) => Value): (key: Key) => Value {
  const known = new WeakMap<Key, Value>();
  return (key) => getOrCreate(known, key, () => compute(key));
}

/** Each key is worked out once, and texts come in the same order in every locale. */
export function sortedBy<Item>(items: readonly Item[], keyOf: (item: Item) => string | number): Item[] {
  const keyed = items.map((item) => ({ item, key: keyOf(item) }));
  return keyed.sort((a, b) => (a.key < b.key ? -1 : Number(a.key > b.key))).map(({ item }) => item);
}
