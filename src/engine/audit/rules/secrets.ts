import { type Credential, credentialsIn, hasCredentialFormat } from '../../../common/credentials.ts';
import { firstOf } from '../../../common/format.ts';
import { childPointer } from '../../../common/json.ts';
import { wordsOfName } from '../../../common/secret-names.ts';
import { clip } from '../../../common/text.ts';
import type { RuleDefinition } from '../types.ts';

const LISTED = 5;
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

export const SECRET_RULES: RuleDefinition[] = [
  {
    id: 'output-secret',
    severity: 'warning',
    title: 'A result holds a credential',
    reason:
      'It passes through the agent’s model and may stay in its logs, and any text that the agent reads can ask for it.',
    fix: 'Return only the members that the agent needs. If this credential was a real one, replace it.',
    call({ input, output }) {
      if (!output || !(NAME_HINT.test(output.json) || hasCredentialFormat(output.json))) return [];
      // What the agent sent, it already has.
      const found = credentialsIn(output.json).filter(({ value }) => !input.json.includes(value));
      const places = found.flatMap((credential) => {
        const kind = kindOf(credential);
        return kind ? `${kind} ${placeIn(credential)}` : [];
      });
      const text = `The result has ${firstOf([...new Set(places)], LISTED).join(', ')}.`;
      return places.length > 0 ? [{ text }] : [];
    },
  },
];
