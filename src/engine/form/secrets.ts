import { hasCredentialFormat } from '../../common/credentials.ts';
import { dig, listOf } from '../../common/json.ts';
import { hasSecretName, wordsOfName } from '../../common/secret-names.ts';
import { objectsIn, parsedSchema, partsOf } from '../schema/source.ts';
import type { Draft } from './draft.ts';
import { propertiesOf } from './fields.ts';
import { BLANK, type Input, type MemberInput, parseText, printInput } from './input.ts';

/** The secrets that are numbers. */
const NUMERIC_WORDS = / (pin|t?otp|cvv|cvc|csc|ssn|\w*code|number|num|no) /;

/** A published choice is no secret, and nor is a flag or a quantity. */
function canHoldSecret(name: string, schema: unknown): boolean {
  const given = [dig(schema, 'anyOf'), dig(schema, 'oneOf')].flatMap(listOf);
  return (given.length > 0 ? given : [schema]).some((branch) => {
    if ((dig(branch, 'enum') ?? dig(branch, 'const')) !== undefined) return false;
    return [dig(branch, 'type') ?? dig(schema, 'type')].flat().some((type) => {
      if (type === 'integer' || type === 'number') return NUMERIC_WORDS.test(wordsOfName(name));
      return type !== 'boolean' && type !== 'null';
    });
  });
}

/** Looks through references, unions, items and record values for a mark of secrecy. */
function isMarkedSecret(root: unknown, start: unknown): boolean {
  const parts = partsOf(root, [start], ['allOf', 'anyOf', 'oneOf', 'prefixItems', 'items', 'additionalProperties']);
  return parts.some(({ writeOnly, format }) => writeOnly === true || format === 'password');
}

export function looksSecret(name: string, fieldSchema?: unknown): boolean {
  if (isMarkedSecret(fieldSchema, fieldSchema)) return true;
  const title = dig(fieldSchema, 'title');
  return [name, title].some(
    (text) => typeof text === 'string' && hasSecretName(text) && canHoldSecret(text, fieldSchema),
  );
}

type IsSecret = (name: string, text?: string) => boolean;

/** A name that is secret anywhere in the schema is secret everywhere, which also covers misplaced and half-typed JSON. */
export function secretTest(inputSchema: unknown, passwords: readonly string[] = []): (name: string) => boolean {
  const schema = parsedSchema(inputSchema);
  const fields = objectsIn(schema).flatMap((part) => Object.entries(propertiesOf(part)));
  const marked = fields.filter(([name, field]) => looksSecret(name, field) || isMarkedSecret(schema, field));
  const [declared, secret] = [new Set(fields.map(([name]) => name)), new Set(marked.map(([name]) => name))];
  return (name) => passwords.includes(name) || (declared.has(name) ? secret.has(name) : hasSecretName(name));
}

function stripText(text: string, isSecret: IsSecret): string {
  const { input } = parseText(text);
  if (input) {
    const stripped = printInput(strip(input, isSecret));
    return stripped === printInput(input) ? text : stripped;
  }
  // In broken JSON there is no telling where a value ends, so everything from the first secret name on goes.
  const ifClean = (start: string): string => (isSecret('unfinished JSON', start) ? '' : start);
  for (const { 0: word, 1: quoted, index } of text.matchAll(/"([^"\n]{1,200})"|[\w-]+/g)) {
    if (isSecret(quoted ?? word)) return ifClean(text.slice(0, index));
  }
  return ifClean(text);
}

/** The texts in a value that have no key of their own. */
function textsIn(input: Input): string {
  if (input.kind === 'json') return textsIn(parseText(input.text).input ?? BLANK);
  if (input.kind === 'array') return input.items.map(textsIn).join(' ');
  return input.kind === 'string' ? input.text : '';
}

function strip(input: Input, isSecret: IsSecret): Input {
  if (input.kind === 'json') return { ...input, text: stripText(input.text, isSecret) };
  if (input.kind === 'array') return { ...input, items: input.items.map((item) => strip(item, isSecret)) };
  if (input.kind !== 'object') return input;
  // Headers and variables are often pairs: { name: "Authorization", value: "…" }.
  const namesSecret = input.entries.some(
    ({ key, input: name }) => (key === 'name' || key === 'key') && name.kind === 'string' && isSecret(name.text),
  );
  const isKept = ({ key, input: value }: MemberInput): boolean =>
    value.kind === 'literal' ||
    value.kind === 'blank' ||
    !(isSecret(key, textsIn(value)) || (namesSecret && key === 'value'));
  const entries = input.entries.filter(isKept).map((entry) => ({ ...entry, input: strip(entry.input, isSecret) }));
  return { ...input, entries };
}

/** The draft as it may be stored, and the names of the fields that it lacks. Those in `kept` stay in. A form tool names its `passwords`. */
export function storable(
  schema: unknown,
  draft: Draft,
  kept: readonly string[] = [],
  passwords?: readonly string[],
): { draft: Draft; leftOut: string[] } {
  const hasSecret = secretTest(schema, passwords);
  const leftOut = new Set<string>();
  const isSecret: IsSecret = (name, text = '') =>
    (hasSecret(name) || hasCredentialFormat(text)) && !kept.includes(name) && leftOut.add(name).has(name);
  const safe: Draft =
    draft.mode === 'json'
      ? { mode: 'json', text: stripText(draft.text, isSecret) }
      : { mode: 'form', input: strip(draft.input, isSecret) };
  return { draft: safe, leftOut: [...leftOut] };
}
