// Corrections to json-schema-library's keywords: where it misjudges, throws, or takes too long on a large value.
import {
  type Draft,
  extendDraft,
  isSchemaNode,
  type JsonError,
  type JsonSchema,
  type JsonSchemaValidatorParams,
  type Keyword,
  type SchemaNode,
  settings,
} from 'json-schema-library';
import { canonical, dig, isRecord, listOf, numberOr } from '../../common/json.ts';
import { getOrCreate, memoize } from '../../common/maps.ts';
import { isMultiple } from './numbers.ts';
import { compilePattern, CheckLimits } from './patterns.ts';

// By default it lets a key named `_id` through `additionalProperties: false`.
settings.propertyBlacklist = [];

/** It spreads a keyword's errors into a call's arguments, which overflows the stack if there are very many. */
const MOST_ERRORS = 1000;

export interface FailedBranch {
  schema: unknown;
  errors: JsonError[];
}

type Correction = (original: Keyword) => Partial<Keyword>;

function fail(code: string, { node, data, pointer }: JsonSchemaValidatorParams, details = {}): JsonError {
  return node.createError(code, { pointer, schema: node.schema, value: data, ...details }, '');
}

/** Keeps each branch's errors, so that the likeliest branch can explain the failure. */
function tryBranches(keyword: 'anyOf' | 'oneOf', params: JsonSchemaValidatorParams): JsonError[] {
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

/** Remembers its verdicts for one run, or overlapping recursive branches would take exponential time. */
function union(keyword: 'anyOf' | 'oneOf'): Correction {
  const unionsOfRun = memoize<object, Map<unknown, Map<unknown, JsonError[]>>>(() => new Map());
  return () => ({
    validate(params) {
      const { data, node, path } = params;
      if (typeof data !== 'object' || data === null) return tryBranches(keyword, params);
      const errorsByValue = getOrCreate(unionsOfRun(path), node.schema[keyword], () => new Map());
      return getOrCreate(errorsByValue, data, () => tryBranches(keyword, params));
    },
  });
}

/** OpenAPI's spelling of a nullable value, which overrules every keyword beside it. */
function allowsNull({ node, data }: JsonSchemaValidatorParams): boolean {
  return data === null && node.schema.nullable === true;
}

const spellingsOf = memoize((options: unknown[]) => new Set(options.map(canonical)));

function isAmong(options: unknown[], value: unknown): boolean {
  if (typeof value !== 'object' || value === null) return options.includes(value);
  return spellingsOf(options).has(canonical(value));
}

const targetOf = memoize((node: SchemaNode): unknown => node.resolveRef());

const CORRECTIONS: Record<string, Correction> = {
  anyOf: union('anyOf'),
  oneOf: union('oneOf'),
  const: () => ({
    validate: (params) =>
      isAmong([params.node.schema.const], params.data)
        ? undefined
        : fail('enum-error', params, { values: [params.node.schema.const] }),
  }),
  enum: () => ({
    validate(params) {
      const values = listOf(params.node.schema.enum);
      return isAmong(values, params.data) ? undefined : fail('enum-error', params, { values });
    },
  }),
  multipleOf: () => ({
    validate: (params) =>
      typeof params.data !== 'number' || isMultiple(params.data, numberOr(params.node.schema.multipleOf, 0))
        ? undefined
        : fail('multiple-of-error', params),
  }),
  uniqueItems: () => ({
    validate(params) {
      const seen = new Set<string>();
      return listOf(params.data).flatMap((item, index) =>
        seen.size === seen.add(canonical(item)).size
          ? [fail('unique-items-error', { ...params, pointer: `${params.pointer}/${index}` })]
          : [],
      );
    },
  }),
  pattern: (original) => ({
    parse(node) {
      const source: unknown = node.schema.pattern;
      node.pattern = typeof source === 'string' ? compilePattern(source) : undefined;
      return node.pattern ? undefined : original.parse?.(node);
    },
    validate: (params) =>
      typeof params.data !== 'string' ||
      !params.node.pattern ||
      CheckLimits.current.matches(String(params.node.schema.pattern), params.data, params.pointer)
        ? undefined
        : fail('pattern-error', params),
  }),
  // It compiles these with the `u` flag only, and tests keys against them with no guard.
  patternProperties: () => ({
    parse(node) {
      const schemas: unknown = node.schema.patternProperties;
      if (!isRecord(schemas) || Object.keys(schemas).length === 0) return undefined;
      node.patternProperties = Object.entries(schemas).map(([name, schema]) => {
        // Compiling a broken pattern again throws the reason.
        if (!compilePattern(name)) RegExp(name);
        const step = `/patternProperties/${name}`;
        return {
          name,
          pattern: { test: (key: string) => CheckLimits.current.matches(name, key, '') } as RegExp,
          node: node.compileSchema(schema as JsonSchema, node.evaluationPath + step, node.schemaLocation + step),
        };
      });
      return node.patternProperties.flatMap((child) => child.node.schemaValidation ?? []);
    },
  }),
  // It keeps subschemas in a plain object, where a key such as `constructor` finds an inherited member.
  properties: (original) => ({
    parse(node) {
      const errors = original.parse?.(node);
      if (node.properties) {
        const assignedAsPrototype: unknown = Object.getPrototypeOf(node.properties);
        Object.setPrototypeOf(node.properties, null);
        if (dig(node.schema.properties, '__proto__') !== undefined) {
          node.properties['__proto__'] = assignedAsPrototype as SchemaNode;
        }
      }
      return errors;
    },
  }),
  // It compiles the target again for every value. A broken reference is the schema's fault, not the value's.
  $ref: (original) => ({
    validate(params) {
      const { node, data, pointer, path } = params;
      if (isRecord(node.schema) && ('$dynamicRef' in node.schema || '$recursiveRef' in node.schema)) {
        return original.validate?.(params);
      }
      const target = targetOf(node);
      return isSchemaNode(target) ? target.validate(data, pointer, path).errors : undefined;
    },
  }),
};

function capped(keyword: Keyword): Keyword {
  const { validate } = keyword;
  if (!validate) return keyword;
  return {
    ...keyword,
    validate(params) {
      CheckLimits.current.countKeyword();
      const result = allowsNull(params) ? undefined : validate(params);
      return Array.isArray(result) ? result.filter(Boolean).slice(0, MOST_ERRORS) : result;
    },
  };
}

export function corrected(draft: Draft): Draft {
  return extendDraft(draft, {
    keywords: draft.keywords.map((keyword) => capped({ ...keyword, ...CORRECTIONS[keyword.keyword]?.(keyword) })),
    // Its messages serialise the whole value, and ours replace them.
    errors: Object.fromEntries(
      Object.keys(draft.errors).map((code) => [code, code === 'schema-error' ? '{{message}}' : '']),
    ),
  });
}
