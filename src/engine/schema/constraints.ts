// A schema as plain logic, in which the many spellings of one demand are the same, and any part can be negated.
import { canonical, isRecord, type JsonObject, listOf, membersOf } from '../../common/json.ts';
import { getOrCreate, memoize } from '../../common/maps.ts';
import { FORMATS } from './formats.ts';
import { isMultiple } from './numbers.ts';
import { matches, patternOf } from './patterns.ts';
import { objectsIn, parsedSchema, partsOf, refTarget } from './source.ts';

export const JSON_TYPES = ['string', 'number', 'boolean', 'object', 'array', 'null'] as const;
export type JsonType = (typeof JSON_TYPES)[number];
export type Key = string | number;

/** Each member whose key fits `keys` fits `values`. Negated, it asks for a member that does not. */
export interface Each {
  is: 'each';
  keys: Constraint;
  values: Constraint;
  /** The only key that fits, if it is about one member. */
  key?: Key;
  /** The whole schema that it is from. */
  root?: unknown;
}

export type Constraint =
  /** `schema` is what it was made from, for its description and examples. */
  | { is: 'all' | 'any'; parts: Constraint[]; schema?: JsonObject }
  | { is: 'not'; part: Constraint }
  /** Holds for every value of another type. */
  | { is: 'when'; type: JsonType; part: Constraint }
  | { is: 'type'; types: JsonType[] }
  | { is: 'enum'; values: Map<string, unknown> }
  | { is: 'minimum' | 'maximum' | 'multipleOf' | 'minSize'; limit: number }
  | { is: 'pattern'; source: string }
  | { is: 'unique' }
  /** A keyword that cannot be put in these terms. It is only known to equal one with the same text. */
  | { is: 'unknown'; text: string }
  | Each;

export const all = (...parts: Constraint[]): Constraint => ({ is: 'all', parts });
export const any = (...parts: Constraint[]): Constraint => ({ is: 'any', parts });
export const not = memoize((part: Constraint): Constraint => (part.is === 'not' ? part.part : { is: 'not', part }));
export const ofType = (...types: JsonType[]): Constraint => ({ is: 'type', types });
export const ALWAYS = all();
export const NEVER = not(ALWAYS);

export function among(values: readonly unknown[]): Constraint {
  return { is: 'enum', values: new Map(values.map((value) => [canonical(value), value])) };
}

export function member(key: Key, values: Constraint, root?: unknown): Each {
  return { is: 'each', keys: among([key]), values, key, root };
}

export function typeOf(value: unknown): JsonType {
  return value === null ? 'null' : Array.isArray(value) ? 'array' : (typeof value as JsonType);
}

function entriesOf(value: unknown): [Key, unknown][] {
  return Array.isArray(value) ? [...value.entries()] : Object.entries(membersOf(value));
}

export function isAbout(rule: Each, key: Key): boolean {
  return rule.key === undefined ? holds(rule.keys, key) : rule.key === key;
}

/** Throws a RangeError if a pattern runs out of time. */
export function holds(constraint: Constraint, value: unknown): boolean {
  switch (constraint.is) {
    case 'all':
      return constraint.parts.every((part) => holds(part, value));
    case 'any':
      return constraint.parts.some((part) => holds(part, value));
    case 'not':
      return !holds(constraint.part, value);
    case 'when':
      return typeOf(value) !== constraint.type || holds(constraint.part, value);
    case 'type':
      return constraint.types.includes(typeOf(value));
    case 'enum':
      return constraint.values.has(typeof value === 'object' ? canonical(value) : JSON.stringify(value));
    case 'minimum':
      return Number(value) >= constraint.limit;
    case 'maximum':
      return Number(value) <= constraint.limit;
    case 'multipleOf':
      return isMultiple(Number(value), constraint.limit);
    case 'minSize':
      return (typeof value === 'string' ? Array.from(value) : entriesOf(value)).length >= constraint.limit;
    case 'pattern': {
      const isMatch = matches(constraint.source, String(value), { steps: Number.MAX_SAFE_INTEGER });
      if (isMatch === undefined) throw new RangeError('The pattern ran out of time');
      return isMatch;
    }
    case 'unique':
      return new Set(listOf(value).map(canonical)).size === listOf(value).length;
    case 'unknown':
      return true;
    case 'each':
      return entriesOf(value).every(([key, item]) => !isAbout(constraint, key) || holds(constraint.values, item));
  }
}

const labelOf = memoize((constraint: Constraint): string => {
  const { is, type, types, limit, source, text, key } = constraint as JsonObject;
  const listed = constraint.is === 'enum' && [...constraint.values.keys()];
  return JSON.stringify([is, type, types, limit, source, text, key, listed, childrenOf(constraint).length]);
});

function childrenOf(constraint: Constraint): Constraint[] {
  if (constraint.is === 'each') return [constraint.keys, constraint.values];
  return 'parts' in constraint ? constraint.parts : 'part' in constraint ? [constraint.part] : [];
}

/** Whether two constraints are built alike, which saves searching the parts of a schema that have not changed. */
export function areAlike(one: Constraint, other: Constraint, met = new Map<Constraint, Set<Constraint>>()): boolean {
  if (labelOf(one) !== labelOf(other)) return false;
  const partners = getOrCreate(met, one, () => new Set());
  if (partners.size === partners.add(other).size) return true;
  const theirs = childrenOf(other);
  return childrenOf(one).every((child, index) => areAlike(child, theirs[index] ?? NEVER, met));
}

/** The negation of a constraint, split into one for each demand that it makes of a value as a whole. */
export function waysToBreak(whole: Constraint): Constraint[] {
  const parts = new Set([whole]);
  for (const part of parts) if (part.is === 'all') for (const inner of part.parts) parts.add(inner);
  return [...parts].filter(({ is }) => is !== 'all').map(not);
}

/** Zod gives every integer the bounds of a safe one, which rule out nothing that JSON carries exactly. */
function limit(is: 'minimum' | 'maximum' | 'multipleOf' | 'minSize', value: unknown): Constraint[] {
  return typeof value === 'number' && Math.abs(value) < Number.MAX_SAFE_INTEGER ? [{ is, limit: value }] : [];
}

function sizes(least: unknown, most: unknown): Constraint[] {
  return [...limit('minSize', least), ...limit('minSize', typeof most === 'number' && most + 1).map(not)];
}

function pattern(source: unknown): Constraint[] {
  return typeof source === 'string' && patternOf(source) ? [{ is: 'pattern', source }] : [];
}

function numberParts({ minimum, maximum, exclusiveMinimum, exclusiveMaximum, multipleOf }: JsonObject): Constraint[] {
  return [
    ...limit('minimum', minimum),
    ...limit('maximum', maximum),
    ...limit('maximum', exclusiveMinimum === true ? minimum : exclusiveMinimum).map(not),
    ...limit('minimum', exclusiveMaximum === true ? maximum : exclusiveMaximum).map(not),
    ...limit('multipleOf', multipleOf),
  ];
}

function typeParts({ type }: JsonObject): Constraint[] {
  const named = [type].flat();
  const isWhole = named.includes('integer') && !named.includes('number');
  const types = JSON_TYPES.filter((each) => named.includes(each) || (isWhole && each === 'number'));
  if (types.length === 0) return [];
  return [ofType(...types), ...when('number', limit('multipleOf', isWhole && 1))];
}

function when(type: JsonType, parts: Constraint[]): Constraint[] {
  return parts.map((part) => ({ is: 'when', type, part }));
}

/** The keywords whose schemas apply to the value itself, and not to a member. */
const IN_PLACE = ['allOf', 'anyOf', 'oneOf', 'not', 'if', 'then', 'else'];
const CONDITIONAL = ['anyOf', 'oneOf', 'if', 'dependentSchemas'];

/**
 * A broken keyword or reference demands nothing, as in the validator. A known `format` is a demand.
 * Throws a RangeError if references lead in a circle.
 */
export function constraintOf(source: unknown): Constraint {
  const root = parsedSchema(source);
  const has = (key: string): Constraint => not(member(key, NEVER, root));
  const each = (keys: Constraint, schema: unknown): Constraint[] =>
    schema === undefined || schema === true ? [] : [{ is: 'each', keys, values: compile(schema), root }];

  function unknown(schema: JsonObject): Constraint[] {
    const refers = objectsIn(schema).some((part) => part.$ref ?? part.$dynamicRef ?? part.$recursiveRef);
    return [{ is: 'unknown', text: canonical(refers ? [schema, root] : schema) }];
  }

  function listedKeys({ properties, patternProperties }: JsonObject): Constraint {
    return any(
      among(Object.keys(membersOf(properties))),
      ...Object.keys(membersOf(patternProperties)).flatMap(pattern),
    );
  }

  function unevaluatedProperties(schema: JsonObject): Constraint[] {
    if (schema.unevaluatedProperties === undefined) return [];
    const parts = partsOf(root, [schema]);
    const isCovered = (part: JsonObject): boolean =>
      'additionalProperties' in part || (part !== schema && 'unevaluatedProperties' in part);
    if (parts.some(isCovered)) return [];
    if (parts.some((part) => CONDITIONAL.some((keyword) => keyword in part))) return unknown(schema);
    return each(not(any(...parts.map(listedKeys))), schema.unevaluatedProperties);
  }

  function objectParts(schema: JsonObject): Constraint[] {
    const entries = (keyword: string): [string, unknown][] => Object.entries(membersOf(schema[keyword]));
    const required = (keys: unknown): Constraint[] => listOf(keys).map(String).map(has);
    return [
      ...entries('properties').map(([key, value]) => member(key, compile(value), root)),
      ...required(schema.required),
      ...entries('patternProperties').flatMap(([keys, value]) => pattern(keys).flatMap((test) => each(test, value))),
      ...each(not(listedKeys(schema)), schema.additionalProperties),
      ...(schema.propertyNames === undefined ? [] : each(not(compile(schema.propertyNames)), false)),
      ...['dependencies', 'dependentRequired', 'dependentSchemas']
        .flatMap(entries)
        .map(([key, then]) => not(all(has(key), not(Array.isArray(then) ? all(...required(then)) : compile(then))))),
      ...sizes(schema.minProperties, schema.maxProperties),
      ...unevaluatedProperties(schema),
    ];
  }

  function arrayParts(schema: JsonObject): Constraint[] {
    const isOldTuple = Array.isArray(schema.items);
    const positions = listOf(isOldTuple ? schema.items : schema.prefixItems);
    const rest = all(...limit('minimum', positions.length));
    const contains =
      'contains' in schema ? [not({ is: 'each', keys: ALWAYS, values: not(compile(schema.contains)) })] : [];
    return [
      ...positions.map((item, index) => member(index, compile(item))),
      ...each(rest, isOldTuple ? schema.additionalItems : schema.items),
      ...sizes(schema.minItems, schema.maxItems),
      ...(schema.uniqueItems === true ? [{ is: 'unique' } as const] : []),
      ...((schema.minContains ?? 1) !== 1 || 'maxContains' in schema ? unknown(schema) : contains),
      ...('unevaluatedItems' in schema ? unknown(schema) : []),
    ];
  }

  function branchParts(schema: JsonObject): Constraint[] {
    const [allOf = [], anyOf = [], oneOf = []] = [schema.allOf, schema.anyOf, schema.oneOf].map((list) =>
      listOf(list).map(compile),
    );
    const condition = compile(schema.if);
    return [
      ...allOf,
      ...[anyOf, oneOf].flatMap((branches) => (branches.length > 0 ? [any(...branches)] : [])),
      ...oneOf.slice(1).map((branch, index) => not(all(branch, any(...oneOf.slice(0, index + 1))))),
      ...(typeof schema.$ref === 'string' ? [compile(refTarget(root, schema.$ref))] : []),
      ...('not' in schema ? [not(compile(schema.not))] : []),
      ...('if' in schema ? [any(all(not(condition), compile(schema.else)), all(condition, compile(schema.then)))] : []),
      ...('$dynamicRef' in schema || '$recursiveRef' in schema ? unknown(schema) : []),
    ];
  }

  const compiled = new Map<JsonObject, Constraint>();

  function compile(schema: unknown): Constraint {
    if (!isRecord(schema)) return schema === false ? NEVER : ALWAYS;
    const known = compiled.get(schema);
    if (known) return known;
    const target = typeof schema.$ref === 'string' && refTarget(root, schema.$ref);
    if (partsOf(root, [target], IN_PLACE).includes(schema)) throw new RangeError('A reference leads back to itself');
    // Stored before it is filled, so that a reference can lead back to it.
    const parts: Constraint[] = [];
    const own: Constraint = { is: 'all', parts, schema };
    const whole = schema.nullable === true ? any(own, ofType('null')) : own;
    compiled.set(schema, whole);
    parts.push(
      ...typeParts(schema),
      ...('const' in schema ? [among([schema.const])] : []),
      ...(Array.isArray(schema.enum) ? [among(schema.enum)] : []),
      ...when('number', numberParts(schema)),
      ...when('string', sizes(schema.minLength, schema.maxLength)),
      ...when('string', [schema.pattern, FORMATS.get(schema.format)?.pattern].flatMap(pattern)),
      ...when('object', objectParts(schema)),
      ...when('array', arrayParts(schema)),
      ...branchParts(schema),
    );
    return whole;
  }

  return compile(root);
}
