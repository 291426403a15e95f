import { compileSchema, isSchemaNode, type JsonError, type SchemaNode } from 'json-schema-library';
import { canonical, dig, isRecord, type JsonObject, listOf } from '../../common/json.ts';
import { getOrCreate } from '../../common/maps.ts';
import { clip, messageOf } from '../../common/text.ts';
import { exactPointer, explain, type IsChosen, kindOf, type Problem } from './explain.ts';
import { DRAFTS, runCheck } from './keywords.ts';
import { objectsIn, parsedSchema, refTarget } from './source.ts';

interface Compiled {
  /** Absent if the schema is too broken to check anything with. */
  node?: SchemaNode;
  problems: Problem[];
}

const MOST_UNCHECKED = 100;
const compiledSchemas = new WeakMap<JsonObject, Compiled>();

/** OpenAPI writes exclusive bounds, and TypeBox tuples, in an older draft's way without naming it. */
function impliedDraft(schema: JsonObject): string | undefined {
  if (schema.$schema !== undefined) return undefined;
  const objects = objectsIn(schema);
  if (objects.some((item) => item.exclusiveMinimum === true || item.exclusiveMaximum === true)) return 'draft-04';
  const oldTuples = objects.some((item) => Array.isArray(item.items)) && !objects.some((item) => item.prefixItems);
  return oldTuples ? 'draft-2019-09' : undefined;
}

/** The schemas from which references and combinators lead back to the same place without entering the value. */
function circularAmong(root: JsonObject, starts: SchemaNode[]): Set<unknown> {
  const circular = new Set<unknown>();
  const seen = new Set<unknown>();
  const path = new Set<unknown>();
  const visit = (schema: unknown): void => {
    if (path.has(schema) && !circular.has(schema)) {
      const steps = [...path];
      for (const step of steps.slice(steps.indexOf(schema))) circular.add(step);
    }
    if (!isRecord(schema) || seen.has(schema)) return;
    seen.add(schema);
    path.add(schema);
    if (typeof schema.$ref === 'string') visit(refTarget(root, schema.$ref));
    for (const branch of [schema.allOf, schema.anyOf, schema.oneOf].flatMap(listOf)) visit(branch);
    path.delete(schema);
  };
  for (const start of starts) visit(start.schema);
  return circular;
}

function schemaFault(schema: JsonObject, { message, data }: JsonError): Problem {
  const plain = message
    .replace('JSON schema must be object or boolean', 'A schema must be an object or a boolean')
    .replace(/^keyword 'type' (is not a) valid (JSON Schema type) - re\w+ed:? (.*)(?=\. Expected)/i, '$3 $1 $2')
    .replace(/ - re\w+ed:? /, ', not ')
    .replace(/^keyword/, 'Keyword');
  return { pointer: exactPointer(schema, data.pointer), message: `${plain}.` };
}

function compileAnew(schema: JsonObject): Compiled {
  const node = compileSchema(schema, { drafts: DRAFTS, draft: impliedDraft(schema), formatAssertion: false });
  const problems = (node.schemaErrors ?? [])
    .filter((error) => !error.message.startsWith('Invalid $ref'))
    .map((error) => schemaFault(schema, error));
  const parts = node.toSchemaNodes();
  const circular = circularAmong(schema, parts);
  for (const part of parts) {
    const ref = dig(part.schema, '$ref');
    if (typeof ref !== 'string') continue;
    const pointer = `${exactPointer(schema, part.schemaLocation)}/$ref`;
    if (circular.has(part.schema)) {
      problems.push({ pointer, message: `The reference ${ref} leads back to itself.` });
    } else if (!isSchemaNode(part.resolveRef())) {
      problems.push({ pointer, message: `The reference ${ref} points to nothing in this schema.` });
    }
  }
  return { node: circular.size === 0 ? node : undefined, problems };
}

function unusable(message: string): Compiled {
  return { problems: [{ pointer: '', message }] };
}

function compile(source: unknown, cache = compiledSchemas): Compiled {
  const schema = parsedSchema(source);
  if (schema === undefined || schema === null || schema === true) return { problems: [] };
  if (schema === false) return { node: compileSchema(false, { drafts: DRAFTS }), problems: [] };
  if (typeof schema === 'string') return unusable('The schema is text that is not a JSON object.');
  if (!isRecord(schema)) return unusable(`The schema must be an object, not ${kindOf(schema)}.`);
  return getOrCreate(cache, schema, () => {
    try {
      return compileAnew(schema);
    } catch (error) {
      return unusable(`The schema cannot be read: ${messageOf(error)}.`);
    }
  });
}

/** Faults in the schema itself, with pointers into the schema. An absent schema has none. */
export function schemaProblems(schema: unknown): Problem[] {
  return compile(schema).problems;
}

/** As `schemaProblems`, for a schema that is not used again: compiled, it takes some 50 times its size. */
export function schemaProblemsOnce(schema: unknown): Problem[] {
  return compile(schema, new WeakMap()).problems;
}

export interface Validation {
  problems: Problem[];
  /** What could not be checked in time, and so may or may not fit. */
  unchecked: Problem[];
}

const TOO_SLOW = 'Not checked: the schema takes too long to apply to this value, or the value is too deep.';

/**
 * Where a value breaks a schema. Never throws or takes long, and never blames the value for the schema's faults: what a
 * broken part would have checked passes.
 */
export function checkValue(schema: unknown, value: unknown, isChosen?: IsChosen): Validation {
  const { node } = compile(schema);
  if (!node) return { problems: [], unchecked: [] };
  try {
    const { errors, timedOut } = runCheck(node, value, true);
    const problems = explain(errors, value, isChosen);
    const unchecked = [...timedOut].slice(0, MOST_UNCHECKED).map(([pointer, pattern]) => ({
      pointer: exactPointer(value, pointer),
      message: `Not checked: the pattern ${clip(pattern, 80)} ran out of time.`,
    }));
    if (unchecked.length === 0 || problems.length === 0) return { problems, unchecked };
    // Under `not`, `oneOf` or `if`, a match can itself be the fault. Only what is wrong either way is certain.
    const otherwise = new Set(explain(runCheck(node, value, false).errors, value, isChosen).map(canonical));
    return { problems: problems.filter((problem) => otherwise.has(canonical(problem))), unchecked };
  } catch (error) {
    return { problems: [], unchecked: error instanceof RangeError ? [{ pointer: '', message: TOO_SLOW }] : [] };
  }
}

export function validate(schema: unknown, value: unknown): Problem[] {
  return checkValue(schema, value).problems;
}
