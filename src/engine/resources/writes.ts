// Judges what a call wrote to a resource by its outcome: `readonly-wrote` and `stale-write`.
import type { Difference } from '../../common/diff.ts';
import { dig, type Path } from '../../common/json.ts';
import { argumentsOf, mentions } from '../calls/requests.ts';
import { earlierCalls, isPending } from '../calls/calls.ts';
import { isReadOnly } from '../model/actions.ts';
import type { Action, CallRequest, CallRow, ResourceLog, ValueRow } from '../model/types.ts';
import { raise, withdraw } from './findings.ts';
import { differencesBetween, differencesIn, stateOf } from './values.ts';

/** A change this soon after a request's end is the work of the code that waited for that request. */
const HANDLING_MS = 250;
/** So many calls in a row, each followed by a change that nothing proves, are worth a note. */
const CALLS_IN_A_PATTERN = 3;
/** How many of a call's changes, and of the calls that overlap it, are compared. */
const COMPARED = 20;
const TIMESTAMP = /^\d{4}-\d\d-\d\dT/;

function changesBy({ action }: CallRow, log: ResourceLog): ValueRow[] {
  const rows = action.effects?.get(log)?.rows ?? [];
  return rows.filter((row): row is ValueRow => row.kind === 'change' && !row.merged);
}

function overlap(a: Path, b: Path): boolean {
  return a.every((step, index) => index >= b.length || step === b[index] || typeof step === 'number');
}

/** Whether anything that these changes wrote is still different at the end. A spinner that came back is not. */
function outlasts(changes: ValueRow[], end: ValueRow): boolean {
  const [first] = changes;
  if (!first) return false;
  const net = differencesBetween(first.resource, first.previous, end.value);
  // With no values, a lone notification still says that it changed. Edge MCP's first push is sent even if nothing has.
  if (!net) return first === end && (first.previous !== undefined || first.resource.contract === 'mcp');
  const written = changes.slice(-COMPARED).flatMap(differencesIn);
  return net.some(({ path }) => written.some((difference) => overlap(difference.path, path)));
}

/** Code that a call only waited for may be the page's own, such as its first load, unless it handles the call's request. */
function isOwnWork({ link, awaited, time }: ValueRow, { requests = [] }: CallRow): boolean {
  const handles = ({ link: known, time: start, duration }: CallRequest): boolean =>
    known === 'proven' && start <= time && time <= start + duration + HANDLING_MS;
  return link === 'proven' && (!awaited || requests.some(handles));
}

/** The changes that a read-only call is to answer for, and whether they are proof. */
function readOnlyWrites(call: CallRow, log: ResourceLog): { rows: ValueRow[]; isProof: boolean } | undefined {
  const changes = changesBy(call, log);
  const last = changes.at(-1);
  if (!last) return undefined;
  // What puts a spinner away may come after the call has been closed.
  const { current } = last.resource;
  const end = current?.follows === call.action ? current : last;
  const own = changes.filter((row) => isOwnWork(row, call));
  if (outlasts(own, end)) return { rows: own, isProof: true };
  const proven = changes.filter(({ link }) => link === 'proven');
  // A page loads once, so what a second call waits for is its own.
  const isAgain = earlierCalls(call, COMPARED).some((other) =>
    changesBy(other, log).some(({ link }) => link === 'proven'),
  );
  if (outlasts(proven, end)) return { rows: proven, isProof: isAgain };
  const run = earlierCalls(call, CALLS_IN_A_PATTERN - 1).filter((other) => changesBy(other, log).length > 0);
  const changesByItself = log.history.slice(-COMPARED).some(({ kind, cause }) => kind === 'change' && !cause);
  const isPattern = run.length === CALLS_IN_A_PATTERN - 1 && !changesByItself && outlasts(changes, end);
  return isPattern ? { rows: changes, isProof: false } : undefined;
}

/** Judges a read-only call once it has ended, and again whenever more is known of it. */
export function checkReadOnly(action: Action | undefined, log: ResourceLog): void {
  const effect = action?.effects?.get(log);
  if (!effect || action?.row?.kind !== 'call' || isPending(action.row) || !isReadOnly(action)) return;
  const earlier = effect.findings.get('readonly-wrote');
  if (earlier) withdraw(earlier);
  const { rows: [first, ...others] = [], isProof } = readOnlyWrites(action.row, log) ?? {};
  if (first) raise('readonly-wrote', [first, ...others], action, isProof ? undefined : 'info');
}

function jsonOf(values: unknown): string {
  return JSON.stringify(values) ?? '';
}

/** Whether a value still has what a difference did to it. An array's items may have moved. */
function stands(difference: Difference, value: unknown): boolean {
  const { op, path } = difference;
  const parent = dig(value, ...path.slice(0, -1));
  const item = jsonOf(op === 'remove' ? difference.before : difference.after);
  const places = op !== 'replace' && Array.isArray(parent) ? parent : [dig(value, ...path)];
  return places.some((held) => jsonOf(held) === item) !== (op === 'remove');
}

/** Whether a value has only moved on from a difference, as a count, a time or a running text does with each call. */
function accumulates(difference: Difference, value: unknown, steps: unknown[]): boolean {
  if (difference.op === 'remove') return false;
  const { after, path } = difference;
  const before = difference.op === 'add' ? 0 : difference.before;
  const now = difference.op === 'add' && typeof path.at(-1) === 'number' ? undefined : dig(value, ...path);
  if (typeof after === 'number' && typeof now === 'number') {
    return (now - after) * (after - Number(before)) > 0 || steps.includes(now - after);
  }
  if (typeof after === 'string' && typeof now === 'string') return TIMESTAMP.test(after) || now.includes(after);
  return typeof after === 'boolean';
}

/** Whether a change puts an older call's answer in the place of a newer call's. */
function overwrites(row: ValueRow, older: CallRow, newer: CallRow): boolean {
  const { resource, previous, value } = row;
  const [before, after] = [stateOf(resource, previous), stateOf(resource, value)];
  if (before === undefined || after === undefined) return false;
  const [olders, newers] = [argumentsOf(older), argumentsOf(newer)];
  const [stale, fresh] = [olders.filter((one) => !newers.includes(one)), newers.filter((one) => !olders.includes(one))];
  const writes = changesBy(newer, resource.log)
    .filter(({ link }) => link === 'proven')
    .slice(-COMPARED)
    .map(differencesIn);
  // Both calls left their mark, as two appends do.
  const isKept = (difference: Difference): boolean =>
    difference.op !== 'remove' &&
    stands(difference, after) &&
    fresh.some((one) => jsonOf([difference.after, difference.path]).includes(jsonOf(one)));
  if (writes.at(-1)?.some(isKept)) return false;
  const isLost = (difference: Difference): boolean =>
    stands(difference, before) && !stands(difference, after) && !accumulates(difference, after, olders);
  if (writes.flat().some(isLost)) return true;
  // The newer call may have written what was already there. Its arguments then show where.
  const differences = differencesIn(row);
  const gone = jsonOf(differences.map((difference) => (difference.op === 'add' ? [] : difference.before)));
  const come = jsonOf(differences.map((difference) => (difference.op === 'remove' ? [] : difference.after)));
  const isReplaced = fresh.length > 0 && fresh.every(mentions(gone)) && !fresh.some(mentions(come));
  return isReplaced && (stale.length === 0 || stale.some(mentions(come)));
}

export function checkStaleWrite(row: ValueRow): void {
  const call = row.link === 'proven' ? row.cause?.row : undefined;
  const { log } = row.resource;
  // An overridden call is no evidence about its tool.
  if (call?.kind !== 'call' || call.override || call.action.effects?.get(log)?.findings.has('stale-write')) return;
  const { rows } = call.log;
  const later = rows.slice(rows.lastIndexOf(call) + 1).slice(-COMPARED);
  const newer = later.findLast(
    (other) =>
      other.document === call.document &&
      !other.override &&
      (other.status === 'ok' || changesBy(other, log).length > 0),
  );
  if (!newer || !overwrites(row, call, newer)) return;
  call.overtakenBy = newer;
  raise('stale-write', [row], call.action);
}
