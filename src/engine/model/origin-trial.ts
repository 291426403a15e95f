// What a document's origin trial tokens mean for a visitor, whose browser has no flag.
import { clip } from '../../common/text.ts';
import type { TrialToken } from '../../events/trial-token.ts';
import type { PageDocument } from './types.ts';

interface TrialVerdict {
  status: 'valid' | 'expired' | 'other-origin';
  token: TrialToken;
  /** The day that it ends, in UTC. */
  lastDay: string;
}

/** One good token is enough, so a document is judged by its best, at the time of its load. */
export function trialVerdict({ trial, shownAt }: PageDocument): TrialVerdict | undefined {
  const tokens = [...(trial?.header ?? []), ...(trial?.tags ?? [])];
  const [token] = tokens.sort((a, b) => Number(b.fits) - Number(a.fits) || b.endsAt - a.endsAt);
  if (!token) return undefined;
  const status = token.fits ? (token.endsAt > shownAt ? 'valid' : 'expired') : 'other-origin';
  return { status, token, lastDay: new Date(token.endsAt).toISOString().replace(/T.*/, '') };
}

/** Why the browser ignores a document's token, if it does. */
export function trialFault(document: PageDocument): string | undefined {
  const verdict = trialVerdict(document);
  if (!verdict || verdict.status === 'valid') return undefined;
  return verdict.status === 'expired'
    ? `The WebMCP origin trial token expired on ${verdict.lastDay}.`
    : `The WebMCP origin trial token is for ${clip(verdict.token.origin, 100)}, not for ${clip(document.origin, 100)}.`;
}

export const MISPLACED_TOKEN =
  'The origin trial token is in the body, where the browser ignores it. Move it to the head.';
