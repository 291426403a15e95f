// Corrections to json-schema-library's keywords: where it misjudges, throws, or takes too long on a large value.
import {
  type Draft,
  draft04,
  draft06,
  draft07,
  draft2019,
  draft2020,
  extendDraft,
  isSchemaNode,
  type JsonError,
  type JsonSchema,
  type JsonSchemaValidatorParams as Params,
  type Keyword,
  type SchemaNode,
  settings,
} from 'json-schema-library';
import { canonical, dig, isRecord, listOf, numberOr } from '../../common/json.ts';
import { getOrCreate, memoize } from '../../common/maps.ts';
import { isMultiple } from './numbers.ts';
import { compilePattern, matches } from './patterns.ts';

// By default it lets a key named `_id` through `additionalProperties: false`.
settings.propertyBlacklist = [];

/** It spreads a keyword's errors into a call's arguments, which overflows the stack if there are very many. */
const MOST_ERRORS = 1000;
/** For all the patterns of one check. */
const PATTERN_STEPS = 2_000_000;
const KEYWORDS = 30_000;
const KEYWORDS_PER_CHARACTER = 10;

interface Check {
  value: unknown;
  /** The answer given for a pattern that runs out of time. */
  assumption: boolean;
  /** By the validator's pointer: a pattern that ran out of time there. */
  timedOut: Map<string, string>;
  steps: number;
  keywords: number;
  /** Measured late, since most checks never need it. */
  size?: number;
}

/** The check that is running. The validator has no way to hand it to a keyword. */
let check: Check;

/** Limits the work of checking a value, whatever its schema. Throws a RangeError if references multiply too far. */
export function runCheck(node: SchemaNode, value: unknown, assumption: boolean): Check & { errors: JsonError[] } {
  check = { value, assumption, timedOut: new Map(), steps: PATTERN_STEPS, keywords: 0 };
  return { errors: node.validate(value).errors, ...check };
}

function countKeyword(): void {
  if (++check.keywords <= KEYWORDS) return;
  check.size ??= JSON.stringify(check.value)?.length ?? 0;
  if (check.keywords > KEYWORDS + KEYWORDS_PER_CHARACTER * check.size) throw new RangeError('Too many keywords');
}

function isMatch(source: string, text: string, pointer: string): boolean {
  const answer = matches(source, text, check);
  if (answer === undefined) check.timedOut.set(pointer, source);
  return answer ?? check.assumption;
}

export interface FailedBranch {
  schema: unknown;
  errors: JsonError[];
}

/** Stands in for one of a keyword's methods, and may fall back on the original. */
type Correction<Input, Output> = (input: Input, original: Keyword) => Output | undefined;

function fail(code: string, { node, data, pointer }: Params, details = {}): JsonError {
  return node.createError(code, { pointer, schema: node.schema, value: data, ...details }, '');
}

/** Keeps each branch's errors, so that the likeliest branch can explain the failure. */
function tryBranches(keyword: 'anyOf' | 'oneOf', params: Params): JsonError[] {
  const branches: FailedBranch[] = [];
  let matched = 0;
  for (const branch of params.node[keyword] ?? []) {
    const { errors } = branch.validate(params.data, params.pointer, params.path);
    if (errors.length > 0) branches.push({ schema: branch.schema, errors });
    else if (keyword === 'anyOf') return [];
    else matched++;
  }
  if (matched === 1) return [];
  return [matched > 1 ? fail('multiple-one-of-error', params) : fail('union-error', params, { branches })];
}

const unionsOfRun = memoize<object, Map<unknown, Map<unknown, JsonError[]>>>(() => new Map());

/** Remembers its verdicts for one run, or overlapping recursive branches would take exponential time. */
function checkUnion(params: Params, { keyword }: Keyword): JsonError[] {
  const { data, node, path } = params;
  const judge = (): JsonError[] => tryBranches(keyword as 'anyOf' | 'oneOf', params);
  if (typeof data !== 'object' || data === null) return judge();
  const errorsByValue = getOrCreate(unionsOfRun(path), node.schema[keyword], () => new Map());
  return getOrCreate(errorsByValue, data, judge);
}

const spellingsOf = memoize((values: unknown[]) => new Set(values.map(canonical)));

function checkAmong(params: Params, values: unknown[]): JsonError | undefined {
  const { data } = params;
  const isListed = typeof data === 'object' ? spellingsOf(values).has(canonical(data)) : values.includes(data);
  return isListed ? undefined : fail('enum-error', params, { values });
}

const targetOf = memoize((node: SchemaNode): unknown => node.resolveRef());

const VALIDATORS: Record<string, Correction<Params, ReturnType<NonNullable<Keyword['validate']>>>> = {
  anyOf: checkUnion,
  oneOf: checkUnion,
  const: (params) => checkAmong(params, [params.node.schema.const]),
  enum: (params) => checkAmong(params, listOf(params.node.schema.enum)),
  multipleOf(params) {
    if (typeof params.data !== 'number') return undefined;
    const step = numberOr(params.node.schema.multipleOf, 0);
    return isMultiple(params.data, step) ? undefined : fail('multiple-of-error', params);
  },
  uniqueItems(params) {
    const seen = new Set<string>();
    return listOf(params.data).flatMap((item, index) =>
      seen.size === seen.add(canonical(item)).size
        ? [fail('unique-items-error', { ...params, pointer: `${params.pointer}/${index}` })]
        : [],
    );
  },
  pattern(params) {
    const { node, data, pointer } = params;
    if (typeof data !== 'string' || !node.pattern) return undefined;
    return isMatch(String(node.schema.pattern), data, pointer) ? undefined : fail('pattern-error', params);
  },
  // It compiles the target again for every value. A broken reference is the schema's fault, not the value's.
  $ref(params, original) {
    const { node, data, pointer, path } = params;
    if (isRecord(node.schema) && ('$dynamicRef' in node.schema || '$recursiveRef' in node.schema)) {
      return original.validate?.(params);
    }
    const target = targetOf(node);
    return isSchemaNode(target) ? target.validate(data, pointer, path).errors : undefined;
  },
};

const PARSERS: Record<string, Correction<SchemaNode, ReturnType<NonNullable<Keyword['parse']>>>> = {
  pattern(node, original) {
    const source: unknown = node.schema.pattern;
    node.pattern = typeof source === 'string' ? compilePattern(source) : undefined;
    return node.pattern ? undefined : original.parse?.(node);
  },
  // It compiles these with the `u` flag only, and tests keys against them with no guard.
  patternProperties(node) {
    const schemas: unknown = node.schema.patternProperties;
    if (!isRecord(schemas) || Object.keys(schemas).length === 0) return undefined;
    node.patternProperties = Object.entries(schemas).map(([name, schema]) => {
      // Compiling a broken pattern again throws the reason.
      if (!compilePattern(name)) RegExp(name);
      const step = `/patternProperties/${name}`;
      const child = node.compileSchema(schema as JsonSchema, node.evaluationPath + step, node.schemaLocation + step);
      return { name, pattern: { test: (key: string) => isMatch(name, key, '') } as RegExp, node: child };
    });
    return node.patternProperties.flatMap((child) => child.node.schemaValidation ?? []);
  },
  // It keeps subschemas in a plain object, where a key such as `constructor` finds an inherited member.
  properties(node, original) {
    const errors = original.parse?.(node);
    if (!node.properties) return errors;
    const assignedAsPrototype = Object.getPrototypeOf(node.properties) as SchemaNode;
    Object.setPrototypeOf(node.properties, null);
    if (dig(node.schema.properties, '__proto__') !== undefined) node.properties['__proto__'] = assignedAsPrototype;
    return errors;
  },
};

function correct(original: Keyword): Keyword {
  const parse = PARSERS[original.keyword] ?? original.parse;
  const validate = VALIDATORS[original.keyword] ?? original.validate;
  const keyword: Keyword = { ...original, parse: parse && ((node) => parse(node, original)) };
  if (!validate) return keyword;
  keyword.validate = (params) => {
    countKeyword();
    // OpenAPI's spelling of a nullable value overrules every keyword beside it.
    if (params.data === null && params.node.schema.nullable === true) return undefined;
    const result = validate(params, original);
    return Array.isArray(result) ? result.filter(Boolean).slice(0, MOST_ERRORS) : result;
  };
  return keyword;
}

function corrected(draft: Draft): Draft {
  // Its messages serialise the whole value, and ours replace them.
  const errors = Object.keys(draft.errors).map((code) => [code, code === 'schema-error' ? '{{message}}' : ''] as const);
  return extendDraft(draft, { keywords: draft.keywords.map(correct), errors: Object.fromEntries(errors) });
}

export const DRAFTS = [draft04, draft06, draft07, draft2019, draft2020].map(corrected);
