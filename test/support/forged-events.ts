import fc from 'fast-check';
import { pageEvent } from '../../src/events/events.ts';

interface Schema {
  type: string;
  entries?: Record<string, Schema>;
  wrapped?: Schema;
  item?: Schema;
  literal?: unknown;
  options?: unknown[];
}

// Few values, so that events refer to each other, and awkward ones.
const text = fc.constantFrom('a', 'b', 'a', '', '__proto__', 'constructor', '/0', '/__proto__/x', '<b>', '%', '\ud800');
const number = fc.constantFrom(0, 1, 1, 2, 3, 1.7e12, 8.64e15);
const key = fc.constantFrom(
  ...'type properties items $ref enum required anyOf content contents text uri id method params result error'.split(
    ' ',
  ),
  ...'inputSchema outputSchema annotations description isError name __proto__ toString'.split(' '),
);
const { value } = fc.letrec((tie) => ({
  value: fc.oneof(
    { maxDepth: 4 },
    fc.constantFrom(null, true, 1, '', '#', 'object', 'array', 'text', 'image', 'tools/call'),
    fc.array(tie('value'), { maxLength: 3 }),
    fc.dictionary(key, tie('value'), { maxKeys: 5 }),
  ),
}));
const json = fc.oneof(
  { weight: 5, arbitrary: value.map((made) => JSON.stringify(made)) },
  fc.constantFrom('', '{', 'undefined', '"', `${'['.repeat(5000)}${']'.repeat(5000)}`),
);

/** Values that a schema accepts. Following the schema covers each new event without a change here. */
function accepted(schema: Schema, name = ''): fc.Arbitrary<unknown> {
  const { type, entries = {}, wrapped, item, literal, options = [] } = schema;
  if (wrapped) return fc.option(accepted(wrapped, name), { nil: undefined, freq: 2 });
  if (item) return fc.array(accepted(item), { maxLength: 3 });
  if (type === 'literal') return fc.constant(literal);
  if (type === 'picklist') return fc.constantFrom(...options);
  if (type === 'string') return name === 'json' ? json : text;
  if (type === 'number') return number;
  if (type === 'boolean') return fc.boolean();
  if (type === 'variant' || type === 'union') return fc.oneof(...options.map((option) => accepted(option as Schema)));
  if (type !== 'object') throw new Error(`No forgery for a schema of type ${type}`);
  return fc.record(
    Object.fromEntries(Object.entries(entries).map(([member, inner]) => [member, accepted(inner, member)])),
  );
}

/** An event that passes validation and makes no sense. */
export const forgedEvent = accepted(pageEvent as unknown as Schema);

export function forgedEvents(seed: number, count: number) {
  return fc.sample(forgedEvent, { seed, numRuns: count });
}
