/** What the hook says of a sound form that the runtime passes over. The page may be at no fault. */
export const FORM_UNLISTED =
  'The runtime does not list this form. It may have no form tools, or this frame may need allow="tools".';

/** Whether a registration that the log has after a rejection of the same name makes up for it. */
export function mends(added: { time: number }, rejected: { time: number; error?: { message: string } }): boolean {
  // The registration that took the name may be confirmed after the second one has been refused.
  return added.time > rejected.time || !/duplicate|already/i.test(rejected.error?.message ?? '');
}
