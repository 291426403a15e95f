import type { BodyOf } from './events.ts';
import { MOST_TOKENS } from './limits.ts';

export type TrialToken = NonNullable<BodyOf<'origin-trial'>['tags']>[number];

const FEATURE = 'WebMCP';
/** A token starts with its version, its signature and the length of its payload, which is JSON. */
const PAYLOAD_AT = 1 + 64 + 4;

function readToken(token: string, page: string): TrialToken[] {
  try {
    const claims = JSON.parse(atob(token).slice(PAYLOAD_AT)) as Record<string, unknown>;
    const { feature, expiry, isSubdomain, isThirdParty } = claims;
    if (feature !== FEATURE || typeof expiry !== 'number') return [];
    const { origin, protocol, host } = new URL(claims['origin'] as string);
    const isBelow = isSubdomain === true && page.startsWith(`${protocol}//`) && page.endsWith(`.${host}`);
    // A third party's token is for the script that inserts it, on whatever page.
    const fits = origin === page || isBelow || isThirdParty === true;
    return [{ origin, endsAt: new Date(Math.max(expiry, 0) * 1000).getTime() || 0, fits }];
  } catch {
    return [];
  }
}

/** The WebMCP tokens in the values of `Origin-Trial` headers or tags, on a page of this origin. Signatures are not checked. */
export function readTrialTokens(values: Iterable<string>, origin: string): TrialToken[] {
  const tokens = [...values].flatMap((value) => value.split(/[\s,"']+/));
  return tokens.flatMap((token) => (token.length > PAYLOAD_AT ? readToken(token, origin) : [])).slice(0, MOST_TOKENS);
}
