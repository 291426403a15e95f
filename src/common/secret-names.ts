// Which names of parameters, members and headers are those of a secret.
import { getOrCreate } from './maps.ts';

const SECRET_WORDS = new RegExp(
  ` (${[
    '\\w*pass ?(word|phrase|code)s?|passwd|pwd|\\w*secrets?|credentials?|authorization|bearer|jwt|cookies?|mnemonic',
    '(api|access|private|signing|encryption|license|licence|auth|ssh|master) ?keys?',
    '(access|auth|api|refresh|session|id) ?tokens?|\\w*sess(ion)? ?id|csrf\\w*token|seed phrase|connection string',
    '(card|cc|account|social security) ?(number|num|no)|credit ?card|iban|ssn|cvv|cvc|csc|t?otp',
    '(security|verification|recovery|auth|mfa|2 fa|one time|pin) code',
    '(token|pin|pass|auth)(?= (value )?$)',
  ].join('|')}) `,
);
/** Names that count, describe or page through something, and the tokens of texts, currencies and designs. */
const HARMLESS_WORDS = new RegExp(
  [
    '^ (max|min|num|is|has|show|use|include) ',
    ' (count|length|limit|type|name|url|policy|hint|strength|consent|flavou?r|at|date|expiry) $',
    ' (page|next|continuation|pagination|cursor|sync|per|stop|start|end|eos|bos|pad|sep|mask|unk) token ',
    ' (from|to|buy|sell|base|quote|input|output|design|colou?r) token ',
    ' (boarding|ski|lift|day|season|bus|rail) pass | (map|location|gpio) pin ',
  ].join('|'),
);

/** In lower case, with a space before and after each. */
export function wordsOfName(name: string): string {
  const words = name
    .slice(0, 200)
    .replace(/([a-z])([A-Z])|([A-Z])([A-Z][a-z]{2})/g, '$1$3 $2$4')
    .toLowerCase()
    .match(/[a-z]+|2(?=fa)/g);
  return ` ${words?.join(' ') ?? ''} `;
}

/** The same few names come again and again in a log. */
const verdicts = new Map<string, boolean>();
const KEPT_VERDICTS = 10_000;

export function hasSecretName(name: string): boolean {
  if (verdicts.size >= KEPT_VERDICTS) verdicts.clear();
  return getOrCreate(verdicts, name, () => {
    const words = wordsOfName(name);
    return SECRET_WORDS.test(words) && !HARMLESS_WORDS.test(words);
  });
}
