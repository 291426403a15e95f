import { type Credential, credentialsIn, hasCredentialFormat, maskCredentials } from '../../../common/credentials.ts';
import { childPointer, listOf, membersOf, parseJson } from '../../../common/json.ts';
import { wordsOfName } from '../../../common/secret-names.ts';
import type { Steps } from '../../../common/steps.ts';
import { clip, firstOf } from '../../../common/text.ts';
import type { Snapshot } from '../../../events/values.ts';
import type { Evidence, RulesById } from '../types.ts';

const LISTED = 5;
/** The characters that are searched in one step, and how far a slice of text reaches into the next. */
const PART = 128 * 1024;
const OVERLAP = 8 * 1024;
/** Names that leave no doubt. A plain `token` may confirm one step, and is then meant for the agent. */
const NAMED_KINDS: [RegExp, string][] = [
  [/ (pass ?(word)?|passwd|pwd) (hash|digest) $| hashed password $/, 'a password hash'],
  [/ (pass ?(word|phrase)|passwd) $/, 'a password'],
  [/ (api|secret|secret access|private|signing) ?key $| (api|app|client|webhook|totp) ?secret $/, 'a secret key'],
  [/ (access|auth|api|refresh|session|bearer) ?token $| authorization $/, 'a token'],
];
const NAME_HINT = /pass|pwd|key|secret|token|authorization/i;
/** Letters beside digits, with no stars or dots that hide a part, and not a key that is made to be published. */
const REAL_VALUE = /^(?!pk_|.*(?:[*•…]|\.\.\.|x{4}))(?=.*\d)(?=.*[a-z])(?:Bearer |Basic )?\S{8,}$/i;
/** A cursor may be signed as a token is. */
const CURSOR = / (cursor|(page|next|continuation) token) $/;

/** The rule warns only where the format or a plain name proves it, though reports mask more. */
function kindOf({ format, name = '', path, value, isInherited }: Credential): string | undefined {
  if (format) return CURSOR.test(wordsOfName(String(path.at(-1)))) ? undefined : format;
  const words = wordsOfName(name);
  // The members of `accessToken: { id, scope }` only describe one.
  if (isInherited && path.at(-1) !== 'value') return undefined;
  return REAL_VALUE.test(value) ? NAMED_KINDS.find(([names]) => names.test(words))?.[1] : undefined;
}

/** From the result's data. MCP's envelope may hold that twice, as text and as `structuredContent`. */
function placeIn({ path }: Credential): string {
  const pointer = path
    .reduce<string>(childPointer, '')
    .replace(/^\/(?:content\/\d+\/text|structuredContent)(?=\/|$)/, '');
  return pointer ? `at ${clip(pointer, 100)}` : 'in its text';
}

function* slicesOf(text: string): Generator<string> {
  for (let start = 0; start < text.length; start += PART) yield text.slice(start, start + PART + OVERLAP);
}

/** Tells `found` of each credential in a value. A large one is searched part by part, with a pause after each. */
function* search(value: unknown, path: Credential['path'], found: (credential: Credential) => void): Steps {
  const searchPart = (part: unknown): void =>
    credentialsIn(part).forEach((credential) => found({ ...credential, path: [...path, ...credential.path] }));
  if (typeof value === 'string') {
    const inner = value.length > PART ? parseJson(value) : undefined;
    yield;
    if (inner !== undefined) return yield* search(inner, path, found);
    for (const slice of slicesOf(value)) yield searchPart(slice);
  }
  for (const [key, item] of Array.isArray(value) ? listOf(value).entries() : Object.entries(membersOf(value))) {
    const { length } = typeof item === 'string' ? item : JSON.stringify(item);
    // A member is searched with its name, which may be a secret's. No path may repeat a key that is itself one.
    yield searchPart({ [key]: length > PART ? null : item });
    if (length > PART) yield* search(item, [...path, maskCredentials(key)], found);
  }
}

/** By result, since a call is judged again whenever more is known of it. */
const evidenceIn = new WeakMap<Snapshot, Evidence[]>();

function* secretsIn(output: Snapshot, input: Snapshot): Steps<Evidence[]> {
  let mayHaveOne = false;
  for (const slice of slicesOf(output.json)) {
    mayHaveOne ||= NAME_HINT.test(slice) || hasCredentialFormat(slice);
    yield;
  }
  if (!mayHaveOne) return [];
  const places = new Set<string>();
  yield* search(output.json, [], (credential) => {
    const kind = kindOf(credential);
    // What the agent sent, it already has.
    if (kind && !input.json.includes(credential.value)) places.add(`${kind} ${placeIn(credential)}`);
  });
  return places.size > 0 ? [{ text: `The result has ${firstOf([...places], LISTED).join(', ')}.` }] : [];
}

export const SECRET_RULES: RulesById = {
  'output-secret': {
    severity: 'warning',
    title: 'A result holds a credential',
    reason:
      'It passes through the agent’s model and may stay in its logs, and any text that the agent reads can ask for it.',
    fix: 'Return only the members that the agent needs. If this credential was a real one, replace it.',
    *call({ input, output }) {
      if (!output) return [];
      const evidence = evidenceIn.get(output) ?? (yield* secretsIn(output, input));
      evidenceIn.set(output, evidence);
      return evidence;
    },
  },
};
