// Turns the validator's errors into plain words on the faulty field.
import type { JsonError } from 'json-schema-library';
import { childPointer, dig, listOf } from '../../common/json.ts';
import { clip, quote } from '../../common/text.ts';
import type { FailedBranch } from './keywords.ts';

export interface Problem {
  pointer: string;
  message: string;
}

/** Whether the person picked this branch of the union at this pointer. */
export type IsChosen = (pointer: string, branch: unknown) => boolean;

export const REQUIRED = 'Required.';
const MOST_PROBLEMS = 100;
const MOST_OPTIONS = 8;
export const ALTERNATIVES = new Intl.ListFormat('en-GB', { type: 'disjunction' });

/** The library joins keys without escaping them, so only the document can say where `a/b` divides. */
export function exactPointer(document: unknown, joined: string): string {
  const parts = joined.split('/').slice(1);
  let pointer = '';
  let value = document;
  while (parts.length > 0) {
    const found = parts.findIndex((_part, end) => dig(value, parts.slice(0, end + 1).join('/')) !== undefined);
    const key = parts.splice(0, Math.max(found, 0) + 1).join('/');
    pointer = childPointer(pointer, key);
    value = dig(value, key);
  }
  return pointer;
}

function either(words: string[]): string {
  const distinct = [...new Set(words)];
  const more = distinct.length - MOST_OPTIONS;
  return ALTERNATIVES.format(more > 0 ? [...distinct.slice(0, MOST_OPTIONS), `one of ${more} more`] : distinct);
}

/** Such as "an array" or "null". */
export function kindOf(value: unknown): string {
  if (value === null) return 'null';
  if (Array.isArray(value)) return 'an array';
  return typeof value === 'object' ? 'an object' : `a ${typeof value}`;
}

function typeInWords(type: unknown): string {
  if (type === 'integer') return 'a whole number';
  if (type === 'boolean') return 'true or false';
  return type === 'null' ? type : `${type === 'object' || type === 'array' ? 'an' : 'a'} ${String(type)}`;
}

/** What would have been accepted, for the errors that say the value is the wrong thing altogether. */
function expected({ code, data }: JsonError): string[] {
  if (code === 'enum-error') return listOf(data.values).map((value) => quote(value, 30));
  return code === 'type-error' ? [data.expected].flat().map(typeInWords) : [];
}

function mustBe(errors: JsonError[]): string {
  const listed = errors.filter((error) => error.code === 'enum-error');
  const options = (errors.length === 1 || listed.length === 0 ? errors : [...listed, ...errors]).flatMap(expected);
  const value = errors[0]?.data.value;
  if (options.length === 0) return 'No value is allowed here.';
  const isOfRightKind = listed.length > 0 || (typeof value === 'number' && options.includes('a whole number'));
  return `Must be ${either(options)}${isOfRightKind ? '' : `, not ${kindOf(value)}`}.`;
}

const NO_KEY = 'The schema does not allow this key.';
const TOO_MANY = 'The schema does not allow this many items.';
const TOO_FEW_OF_KIND = 'Has too few items of the kind that the schema asks for ("contains").';

function wording(error: JsonError): string {
  if (error.code === 'type-error' || error.code === 'enum-error') return mustBe([error]);
  const limit = (keyword: string): string => String(dig(error.data.schema, keyword));
  const have = (keyword: string, noun: string): string =>
    `Must have at ${keyword.startsWith('min') ? 'least' : 'most'} ${limit(keyword)} ${noun}${limit(keyword) === '1' ? '' : 's'}.`;
  const byCode: Record<string, string> = {
    'required-property': REQUIRED,
    'missing-dependency': 'Required by another field that is set.',
    minimum: `Must be ${limit('exclusiveMinimum') === 'true' ? 'more than' : 'at least'} ${limit('minimum')}.`,
    maximum: `Must be ${limit('exclusiveMaximum') === 'true' ? 'less than' : 'at most'} ${limit('maximum')}.`,
    'exclusive-minimum': `Must be more than ${limit('exclusiveMinimum')}.`,
    'exclusive-maximum': `Must be less than ${limit('exclusiveMaximum')}.`,
    'multiple-of': `Must be a multiple of ${limit('multipleOf')}.`,
    'min-length': have('minLength', 'character'),
    'max-length': have('maxLength', 'character'),
    pattern: `Must match the pattern ${clip(limit('pattern'), 80)}`,
    'min-items': have('minItems', 'item'),
    'max-items': have('maxItems', 'item'),
    'min-properties': have('minProperties', 'key'),
    'max-properties': have('maxProperties', 'key'),
    'unique-items': 'Repeats an earlier item.',
    'no-additional-properties': NO_KEY,
    'unevaluated-property': NO_KEY,
    'invalid-property-name': NO_KEY,
    'additional-items': TOO_MANY,
    'unevaluated-items': TOO_MANY,
    'invalid-data': dig(error.data.schema, 'items') === false ? TOO_MANY : 'No value is allowed here.',
    contains: TOO_FEW_OF_KIND,
    'contains-any': TOO_FEW_OF_KIND,
    'contains-min': TOO_FEW_OF_KIND,
    'contains-max': 'Has too many items of the kind that the schema limits ("maxContains").',
    'multiple-one-of': 'Fits more than one alternative, and must fit exactly one.',
    not: 'The schema rules this value out ("not").',
  };
  return byCode[(error.code as string).replace(/(-one)?-error$/, '')] ?? 'Does not fit the schema.';
}

/** The errors by which a branch refuses the value at a pointer outright, looking through nested unions. */
function refusals(errors: JsonError[], pointer: string): JsonError[] {
  const own = errors.filter((error) => error.data.pointer === pointer);
  const direct = own.find((error) => error.code === 'enum-error') ?? own.find((error) => error.code === 'type-error');
  if (direct) return [direct];
  return own.flatMap((error) => {
    const nested = (listOf(error.data.branches) as FailedBranch[]).map((branch) => refusals(branch.errors, pointer));
    return nested.every((found) => found.length > 0) ? nested.flat() : [];
  });
}

export function explain(errors: JsonError[], value: unknown, isChosen?: IsChosen): Problem[] {
  const locate = (error: JsonError): string => exactPointer(value, error.data.pointer);

  function explainUnion(union: JsonError): Problem[] {
    const all = union.data.branches as FailedBranch[];
    const { pointer } = union.data;
    const fitting = all.filter((branch) => refusals(branch.errors, pointer).length === 0);
    if (fitting.length === 0) return [{ pointer: locate(union), message: mustBe(refusals([union], pointer)) }];

    // A member that every branch refuses as none of its values is a discriminator that names no branch.
    const wrongTags = ({ errors: found }: FailedBranch): JsonError[] =>
      found.filter(({ code, data }) => code === 'enum-error' && data.pointer.lastIndexOf('/') === pointer.length);
    for (const tag of fitting.length > 1 ? fitting.slice(0, 1).flatMap(wrongTags) : []) {
      const refused = fitting.map((branch) => refusals(branch.errors, tag.data.pointer));
      if (refused.every((found) => found.length > 0))
        return [{ pointer: locate(tag), message: mustBe(refused.flat()) }];
    }

    const chosen = fitting.filter((branch) => isChosen?.(locate(union), branch.schema));
    const cost = (branch: FailedBranch): number => wrongTags(branch).length * 1000 + branch.errors.length;
    const best = (chosen.length > 0 ? chosen : fitting).reduce((a, b) => (cost(b) < cost(a) ? b : a));
    const missing = fitting.map(({ errors: [only, other] }) =>
      only?.code === 'required-property-error' && only.data.pointer === pointer && !other ? String(only.data.key) : '',
    );
    const isOneOfSeveral = chosen.length === 0 && new Set(missing).size > 1 && !missing.includes('');
    return explainAll(best.errors).map((problem) =>
      isOneOfSeveral ? { ...problem, message: `One of ${either(missing)} is required.` } : problem,
    );
  }

  function explainOne(error: JsonError): Problem[] {
    if (error.code === 'union-error') return explainUnion(error);
    const { key, missingProperty, property } = error.data;
    const child =
      { 'required-property-error': key, 'invalid-property-name-error': property }[error.code as string] ??
      missingProperty;
    const pointer = typeof child === 'string' ? childPointer(locate(error), child) : locate(error);
    return [{ pointer, message: wording(error) }];
  }

  function explainAll(found: JsonError[]): Problem[] {
    // Where the allowed values are listed, the list says all that the type would.
    const listed = new Set(found.filter((error) => error.code === 'enum-error').map((error) => error.data.pointer));
    return found
      .filter(({ code, data }) => !((code === 'type-error' || code === 'union-error') && listed.has(data.pointer)))
      .slice(0, MOST_PROBLEMS)
      .flatMap(explainOne);
  }

  const distinct = new Map(explainAll(errors).map((problem) => [`${problem.pointer} ${problem.message}`, problem]));
  return [...distinct.values()].slice(0, MOST_PROBLEMS);
}
