import type { Mark } from '../../events/values.ts';
import { sizeOf, valueOf } from '../model/snapshots.ts';
import type { CallRow } from '../model/types.ts';

export interface Delivery {
  /** Cut where the captured value was. */
  text: string;
  /** The true length of the text. */
  size: number;
}

/** The text that a call's result reached its caller as. Undefined if it failed, is pending or is no longer held. */
export function deliveredText({ delivered, output, status, caller, nextPage }: CallRow): Delivery | undefined {
  if (caller === 'agent' && nextPage)
    return nextPage.dropped ? undefined : { text: nextPage.json, size: sizeOf(nextPage) };
  const snapshot = delivered?.value ?? output;
  if (!snapshot || snapshot.dropped || (status !== 'ok' && status !== 'tool-error')) return undefined;
  const isNothing = snapshot.marks?.some((mark) => mark.path === '' && mark.kind === 'omitted');
  const value = snapshot.json.startsWith('"') ? valueOf(snapshot) : undefined;
  const text = isNothing ? 'undefined' : typeof value === 'string' ? value : snapshot.json;
  return { text, size: snapshot.size ?? text.length };
}

/** What serialising lost from a call's result. An undefined member is the usual way to leave something out. */
export function lossesOf({ output }: CallRow): Mark[] {
  const marks = output?.marks?.filter((mark) => mark.kind === 'omitted' || mark.kind === 'lossy') ?? [];
  return marks.filter(({ label, path }) => label !== 'undefined' || path === '');
}
