import type { BodyOf } from './events.ts';
import type { ErrorInfo } from './values.ts';

/** What the hook says of a sound form that the runtime passes over. The page may be at no fault. */
export const FORM_UNLISTED =
  'The runtime does not list this form. It may have no form tools, or this frame may need allow="tools".';

export type Refusal = NonNullable<BodyOf<'tool-rejected'>['refusal']>;
type Rejected = Pick<BodyOf<'tool-rejected'>, 'time' | 'refusal'>;

/** Runtimes say why they reject a tool only in words. Those are read here, and all other code goes by the tag. */
export function refusalIn({ name, message }: ErrorInfo): Refusal | undefined {
  if (message === FORM_UNLISTED) return 'form-unlisted';
  if (name === 'NotAllowedError') return /\bnative\b/.test(message) ? 'needs-native' : 'forbidden';
  if (/exposedTo/.test(message)) return 'exposed-to';
  if (name === 'SecurityError') return 'security';
  if (!name && /\balready\b/.test(message)) return 'form-name-taken';
  if (!name && /\bform\b/.test(message)) return 'form';
  if (/duplicate|already/i.test(message)) return 'name-taken';
  if (/description/i.test(message)) return 'description';
  if (/schema|circular/i.test(message)) return 'schema';
  return /name/i.test(message) ? 'name' : undefined;
}

/** Whether a registration that the log has after a rejection of the same name makes up for it. */
export function mends(added: { time: number }, { time, refusal }: Rejected): boolean {
  // The registration that took the name may be confirmed after the second one has been refused.
  return added.time > time || (refusal !== 'name-taken' && refusal !== 'form-name-taken');
}
