import { dig, isRecord, type JsonObject, membersOf, pointerSteps } from '../../common/json.ts';
import { memoize } from '../../common/maps.ts';
import { attempt } from '../../common/within.ts';

let lastParsed: { text: string; schema: unknown } | undefined;

/** Some runtimes give a schema as JSON text. Text that does not parse is returned as it is. */
export function parsedSchema(schema: unknown): unknown {
  if (typeof schema !== 'string') return schema;
  if (lastParsed?.text !== schema) lastParsed = { text: schema, schema: attempt((): unknown => JSON.parse(schema)) };
  return lastParsed.schema === undefined ? schema : lastParsed.schema;
}

/** Every object inside a value, and the value itself, once each. */
export function objectsIn(value: unknown): JsonObject[] {
  const found = new Set([value]);
  for (const item of found) {
    if (typeof item === 'object' && item !== null) for (const child of Object.values(item)) found.add(child);
  }
  return [...found].filter(isRecord);
}

/** The parts of a schema, by `$id` and by anchor after a `#`. */
const partsByName = memoize((root: object): Map<unknown, unknown> => {
  const entries = objectsIn(root).flatMap((part) =>
    [part.$id, typeof part.$anchor === 'string' && `#${part.$anchor}`].map((key) => [key, part] as const),
  );
  return new Map(entries.reverse());
});

/** What a `$ref` names inside the same schema: by pointer, by anchor or by `$id`. Nothing is ever fetched. */
export function refTarget(root: unknown, ref: string): unknown {
  const [id = '', fragment = ''] = ref.split('#');
  const base = id === '' ? root : partsByName(membersOf(root)).get(id);
  if (fragment !== '' && !fragment.startsWith('/')) return partsByName(membersOf(base)).get(`#${fragment}`);
  return attempt(() => dig(base, ...pointerSteps(decodeURIComponent(fragment))));
}

/** The schemas that apply wherever this one does, itself included. `lists` names the keywords that are followed. */
export function partsOf(root: unknown, schemas: unknown[], lists = ['allOf']): JsonObject[] {
  const found = new Set(schemas);
  for (const part of found) {
    if (!isRecord(part)) continue;
    if (typeof part.$ref === 'string') found.add(refTarget(root, part.$ref));
    for (const inner of lists.flatMap((keyword) => part[keyword])) found.add(inner);
  }
  return [...found].filter(isRecord);
}
