// Which calls only read. An id that such a call gives is not one that it made, and it may safely be made once more.
import { dig } from '../../common/json.ts';
import { wordsOfName } from '../../common/secret-names.ts';
import type { CallRow } from '../model/types.ts';
import type { ValueSource } from './carried-values.ts';
import { callOutcome } from './outcome.ts';
import { isIdKey, isInList, leavesOf, TIME, UUID } from './values.ts';

const LOOKUP = /^ (?:get|find|search|list|lookup|look|fetch|read|query|show|view|describe|next|latest|current) /;

/** A lookup by POST looks just like a write. A name proves nothing, so alone it only turns "same" into "unsure". */
export function isNamedLookup(name: string): boolean {
  return LOOKUP.test(wordsOfName(name.replace(/.*\./, '')));
}

export function sendsWrite({ requests = [] }: CallRow): boolean {
  return requests.some(({ method, kind }) => kind !== 'beacon' && !/^(?:GET|HEAD|OPTIONS)$/i.test(method));
}

/** Some sites write with GET, so a call that sent nothing else is known to read only if its site `writesByMethod`, or its name agrees. */
export function onlyReads(call: CallRow, writesByMethod: boolean): boolean {
  const onlyFetched = call.requests?.some(({ kind }) => !kind) && !sendsWrite(call) && !call.action.effects?.size;
  return call.tool?.safety === 'read' || (!!onlyFetched && (writesByMethod || isNamedLookup(call.name)));
}

/** Whether a value came from a list in a call's result, where its item had only ids and times to be known by. */
export function isInBareList({ path }: ValueSource, call: CallRow): boolean {
  const depth = path.findLastIndex((step) => typeof step === 'number') + 1;
  if (path[0] !== 'result' || depth === 0) return false;
  return leavesOf(dig(callOutcome(call), ...path.slice(0, depth))).every(
    ({ text, key, path: inner }) => !key || isIdKey(key) || isInList(inner) || TIME.test(text) || UUID.test(text),
  );
}
