// What a schema offers at one place: values to choose, and shapes to fill in. Children are worked out on demand.
import { canonical, dig, digText, isRecord, type JsonObject, listOf, membersOf, numberOr } from '../../common/json.ts';
import { getOrCreate, memoize } from '../../common/maps.ts';
import { matches } from '../schema/patterns.ts';
import { parsedSchema, refTarget } from '../schema/source.ts';

/** One of the plain schemas that `$ref`, `allOf`, `anyOf` and `oneOf` flatten into. A value may fit any of them. */
interface Alternative {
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

function typesOf(schema: JsonObject): unknown[] {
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
      const branches = [...outer.branches, ...inner.branches];
      return schema ? [{ schema, branches, title: inner.title ?? outer.title }] : [];
    }),
  );
}

/**
 * With `unions` off, the one result holds only what is true of every branch. A schema that cannot be flattened (a
 * broken or circular reference, too many combinations) gives an empty schema, which accepts any JSON.
 */
function alternativesOf(root: JsonObject, start: unknown, unions = true): Alternative[] {
  const anything = [{ schema: {}, branches: [] }];
  const allowance = allowances.get(root) ?? MOST_STEPS;
  let steps = -FREE_STEPS;

  function expandBranch(branch: unknown, ancestors: unknown[]): Alternative[] {
    return expand(branch, ancestors).map(({ schema, branches, title }) => ({
      schema,
      branches: [branch, ...branches],
      title: title ?? digText(schema, 'title'),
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
      const options = branches.flatMap((branch) => expandBranch(branch, path));
      found = combine(found, options);
    }
    return found;
  }

  try {
    return expand(start, []);
  } catch {
    return anything;
  } finally {
    if (steps > 0) allowances.set(root, Math.max(allowance - steps, 0));
  }
}

export interface Choice {
  /** Canonical JSON text. */
  json: string;
  value: unknown;
  title?: string;
}

const KINDS = ['string', 'number', 'object', 'array', 'json'] as const;

export interface FieldShape extends Alternative {
  kind: (typeof KINDS)[number];
}

export interface Field {
  /** The whole schema, which references are resolved in. */
  root: JsonObject;
  /** What holds whichever branch is taken, including the title, description and default. */
  common: JsonObject;
  choices: Choice[];
  shapes: FieldShape[];
}

interface Property {
  key: string;
  field: Field;
  required: boolean;
}

const IMPLYING_KEYWORDS = {
  object: ['properties', 'additionalProperties', 'patternProperties'],
  array: ['items', 'prefixItems'],
  string: ['pattern', 'minLength', 'maxLength'],
  number: ['minimum', 'maximum', 'multipleOf'],
};
const ANYTHING = {};
const fieldsUnder = memoize(() => new WeakMap<object, Field>());

export function choiceOf(value: unknown, title?: unknown): Choice {
  return { json: canonical(value), value, title: typeof title === 'string' ? title : undefined };
}

function impliedTypes(schema: JsonObject): unknown[] {
  if (schema.type !== undefined) return typesOf(schema);
  const implied = Object.entries(IMPLYING_KEYWORDS).find(([, keywords]) => keywords.some((word) => word in schema));
  return [implied?.[0]];
}

function describe(root: JsonObject, source: unknown): Field {
  const choices = new Map<string, Choice>();
  const shapes: FieldShape[] = [];
  const offer = (value: unknown, title?: unknown): void => {
    if (!choices.has(canonical(value))) choices.set(canonical(value), choiceOf(value, title));
  };
  const alternatives = alternativesOf(root, source);
  for (const alternative of alternatives) {
    const { schema, title } = alternative;
    if (schema.const !== undefined) offer(schema.const, title);
    else if (Array.isArray(schema.enum)) {
      const only = schema.enum.length === 1 ? title : undefined;
      for (const [index, value] of schema.enum.entries()) offer(value, listOf(schema.enumNames)[index] ?? only);
    } else {
      for (const type of impliedTypes(schema)) {
        const kind = KINDS.find((each) => each === (type === 'integer' ? 'number' : type)) ?? 'json';
        if (type === 'null') offer(null);
        else if (type === 'boolean') for (const value of [true, false]) offer(value);
        else if (kind === 'object' || kind === 'array' || !shapes.some((shape) => shape.kind === kind)) {
          shapes.push({ ...alternative, kind });
        }
      }
    }
    if (schema.nullable === true) offer(null);
  }
  if (choices.size === 0 && shapes.length === 0) shapes.push({ kind: 'json', schema: {}, branches: [] });
  // Zod puts the annotations of a nullable value on the branch that is not null.
  const [sole, another] = alternatives.filter(({ schema }) => schema.type !== 'null');
  const annotations = sole && !another ? { description: sole.schema.description, default: sole.schema.default } : {};
  const common = { ...annotations, ...alternativesOf(root, source, false)[0]?.schema };
  return { root, common, choices: [...choices.values()], shapes };
}

export function fieldOf(root: JsonObject, source: unknown): Field {
  const schema = isRecord(source) ? source : ANYTHING;
  return getOrCreate(fieldsUnder(root), schema, () => describe(root, schema));
}

export function wholeField(source: unknown): Field {
  const schema = parsedSchema(source);
  return fieldOf(isRecord(schema) ? schema : ANYTHING, schema);
}

/** The subschemas that apply only under a condition. Their properties are offered as optional. */
function conditionalParts(root: JsonObject, { schema }: Alternative): unknown[] {
  const dependent = [schema.dependentSchemas, schema.dependencies].filter(isRecord).flatMap(Object.values<unknown>);
  return [schema.then, schema.else, ...dependent].flatMap((part) => (part ? [fieldOf(root, part).common] : []));
}

export function declaredProperties({ root }: Field, shape: FieldShape): Property[] {
  const required = new Set(listOf(shape.schema.required).filter((key) => typeof key === 'string'));
  const sources = new Map<string, unknown>();
  for (const part of [shape.schema, ...conditionalParts(root, shape)]) {
    for (const [key, source] of Object.entries(propertiesOf(part))) if (!sources.has(key)) sources.set(key, source);
  }
  for (const key of required) if (!sources.has(key)) sources.set(key, undeclaredSource(shape, key));
  return [...sources]
    .filter(([, source]) => source !== false)
    .map(([key, source]) => ({ key, field: fieldOf(root, source), required: required.has(key) }));
}

/** The schema for a key that `properties` does not list. A key still being typed gets the first pattern's. */
export function undeclaredSource({ schema }: FieldShape, key: string): unknown {
  const patterns = Object.entries(membersOf(schema.patternProperties));
  const matching = patterns.find(([source]) => matches(source, key));
  return matching?.[1] ?? (isRecord(schema.additionalProperties) ? schema.additionalProperties : patterns[0]?.[1]);
}

/** Whether the schema invites keys of the person's own. Merely tolerating them is not an invitation. */
export function isDictionary(shape: FieldShape): boolean {
  const { properties, additionalProperties } = shape.schema;
  const described = undeclaredSource(shape, '') !== undefined || additionalProperties === true;
  return described || (properties === undefined && additionalProperties !== false);
}

/** Both spellings of a tuple: its positions, and the schema of any further items (`false` if there may be none). */
export function itemSources({ schema }: FieldShape): { positions: unknown[]; rest: unknown } {
  const old = Array.isArray(schema.items);
  const positions = listOf(old ? schema.items : schema.prefixItems);
  const closed = positions.length > 0 && numberOr(schema.maxItems, Infinity) <= positions.length;
  return { positions, rest: closed ? false : old ? schema.additionalItems : schema.items };
}

export function itemField({ root }: Field, shape: FieldShape, index: number): Field {
  const { positions, rest } = itemSources(shape);
  return fieldOf(root, positions[index] ?? rest);
}
