// Flattens `$ref`, `allOf`, `anyOf` and `oneOf` into a list of plain schemas, any one of which a value may fit.
import { canonical, dig, isRecord, type JsonObject, listOf, membersOf } from '../../common/json.ts';
import { refTarget } from '../schema/source.ts';

export interface Alternative {
  schema: JsonObject;
  /** The union branches that lead here, as they are written in the schema. */
  branches: unknown[];
  /** The innermost branch's own title. */
  title?: string;
}

const MOST_ALTERNATIVES = 10_000;
const MOST_STEPS = 50_000;
/** Every field may take this many. Any more come out of the schema's one allowance of `MOST_STEPS`. */
const FREE_STEPS = 200;
const allowances = new WeakMap<object, number>();
const SHAPING = ['type', 'properties', 'const', 'enum', '$ref', 'items', 'prefixItems', 'allOf', 'anyOf', 'oneOf'];

export function typesOf(schema: JsonObject): unknown[] {
  return schema.type === undefined ? [] : [schema.type].flat();
}

export function propertiesOf(schema: unknown): JsonObject {
  return membersOf(dig(schema, 'properties'));
}

function both(a: unknown, b: unknown): unknown {
  return a === undefined || b === undefined ? (a ?? b) : { allOf: [a, b] };
}

/** One schema that asks what both do, as far as a form cares. Where annotations differ, the outer one wins. */
function merge(outer: JsonObject, inner: JsonObject): JsonObject | undefined {
  const merged = { ...inner, ...outer };
  if (outer.type !== undefined && inner.type !== undefined) {
    const within = (a: JsonObject, b: JsonObject): unknown[] =>
      typesOf(a).filter((type) => typesOf(b).includes(type) || (type === 'integer' && typesOf(b).includes('number')));
    merged.type = [...new Set([...within(outer, inner), ...within(inner, outer)])];
    if (typesOf(merged).length === 0) return undefined;
  }
  if (Array.isArray(outer.enum) && Array.isArray(inner.enum)) {
    const allowed = new Set(inner.enum.map(canonical));
    merged.enum = outer.enum.filter((value) => allowed.has(canonical(value)));
  }
  if (outer.properties && inner.properties) {
    const [first, second] = [propertiesOf(outer), propertiesOf(inner)];
    const keys = new Set([...Object.keys(first), ...Object.keys(second)]);
    merged.properties = Object.fromEntries([...keys].map((key) => [key, both(dig(first, key), dig(second, key))]));
  }
  if (isRecord(outer.items) && isRecord(inner.items)) merged.items = both(outer.items, inner.items);
  merged.required = [...listOf(outer.required), ...listOf(inner.required)];
  return merged;
}

function combine(outers: Alternative[], inners: Alternative[]): Alternative[] {
  if (outers.length * inners.length > MOST_ALTERNATIVES) throw new RangeError('Too many alternatives');
  return outers.flatMap((outer) =>
    inners.flatMap((inner) => {
      const schema = merge(outer.schema, inner.schema);
      return schema
        ? [{ schema, branches: [...outer.branches, ...inner.branches], title: inner.title ?? outer.title }]
        : [];
    }),
  );
}

/**
 * With `unions` off, the one result holds only what is true of every branch. A schema that cannot be flattened (a
 * broken or circular reference, too many combinations) gives an empty schema, which accepts any JSON.
 */
export function alternativesOf(root: unknown, start: unknown, unions = true): Alternative[] {
  const anything = [{ schema: {}, branches: [] }];
  const allowance = (isRecord(root) ? allowances.get(root) : undefined) ?? MOST_STEPS;
  let steps = -FREE_STEPS;

  function expandBranch(branch: unknown, ancestors: unknown[]): Alternative[] {
    return expand(branch, ancestors).map(({ schema, branches, title }) => ({
      schema,
      branches: [branch, ...branches],
      title: title ?? (typeof schema.title === 'string' ? schema.title : undefined),
    }));
  }

  function expand(schema: unknown, ancestors: unknown[]): Alternative[] {
    if (++steps > allowance) throw new RangeError('Too many steps');
    // `{ not: {} }` is how Zod 3 writes undefined.
    if (schema === false || canonical(dig(schema, 'not')) === '{}') return [];
    if (!isRecord(schema) || ancestors.includes(schema)) return anything;
    const path = [...ancestors, schema];
    const { $ref, allOf, anyOf, oneOf, ...own } = schema;
    const parts = typeof $ref === 'string' ? [refTarget(root, $ref), ...listOf(allOf)] : listOf(allOf);
    let found: Alternative[] = [{ schema: own, branches: [] }];
    for (const part of parts) found = combine(found, expand(part, path));
    for (const branches of unions ? [listOf(anyOf), listOf(oneOf)] : []) {
      // Branches that only constrain (one of these keys is required) are the validator's business.
      if (!branches.some((branch) => SHAPING.some((keyword) => dig(branch, keyword) !== undefined))) continue;
      found = combine(
        found,
        branches.flatMap((branch) => expandBranch(branch, path)),
      );
    }
    return found;
  }

  try {
    return expand(start, []);
  } catch {
    return anything;
  } finally {
    if (isRecord(root) && steps > 0) allowances.set(root, Math.max(allowance - steps, 0));
  }
}
