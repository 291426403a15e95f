import { isFailure } from '../../events/digest.ts';
import { inputToRepeat, isPending } from '../calls/calls.ts';
import type { EventLog } from '../log/event-log.ts';
import { QUIET_MS } from '../model/actions.ts';
import { isWhole, valueOf } from '../model/snapshots.ts';
import type { CallRow, NavigationRow } from '../model/types.ts';
import type { Arrival } from '../session/host.ts';

/** A new page that arrives this soon after a call, with nothing else done between, is that call's doing. */
const PAGE_LOAD_MS = 3000;
/** A call that had not ended when the recording did is given this long. */
const UNENDED_MS = 2000;

/** How the run id of a replay's own call starts. */
export const REPLAY_RUN = 'replay-';

export interface ReplayStep {
  call: CallRow;
  /** As JSON. */
  input: string;
  /** Why it cannot be run again. */
  obstacle: string | undefined;
  /** Where the top page was when the call began. */
  url: string;
  /** Where the call left it. */
  endUrl: string;
  /** Something other than the step before brought the page to `url`, so the replay has to. */
  arrival: Arrival | undefined;
  /** The call itself took the page elsewhere. */
  navigates: Arrival | undefined;
  /** Nothing else happened until the call's effects had died down, so its recorded changes are all of them. */
  isSettled: boolean;
  /** For a call that was cancelled or never ended: how long it runs before it is cancelled. */
  patience: number | undefined;
  /** It failed for an MCP client. The server may have refused it before the tool ran, so it has to go that way again. */
  overMcp: boolean;
  /** It failed, and the page had no such tool. */
  isUnknown: boolean;
}

/** The index of the first of these ascending times that is later than `time`. */
function indexAfter(times: readonly number[], time: number): number {
  let [low, high] = [0, times.length];
  while (low < high) {
    const middle = (low + high) >>> 1;
    if ((times[middle] ?? 0) > time) high = middle;
    else low = middle + 1;
  }
  return low;
}

function arrivalOf(navigations: readonly NavigationRow[]): Arrival | undefined {
  if (navigations.length === 0) return undefined;
  return navigations.some((row) => row.replacesDocument) ? 'load' : 'route';
}

/** Only a delay, or a hold that changed nothing, leaves a call that the tool itself would answer in the same way. */
function isAltered({ override }: CallRow): boolean {
  return (
    override !== undefined &&
    override.kind !== 'delay' &&
    (override.decision !== 'continue' || override.input !== undefined)
  );
}

function obstacleOf(call: CallRow): string | undefined {
  const { input } = call;
  if (isAltered(call)) return 'An override changed it, so its outcome is not the tool’s own.';
  if (input.dropped) return 'Its input is no longer held.';
  return isWhole(input) && valueOf(input) !== undefined ? undefined : 'Its input was not recorded in full.';
}

/** The top page's URL before the first navigation row, which a Clear or a trim may have taken. */
function firstUrl({ events }: Pick<EventLog, 'events'>, call: CallRow): string {
  const opened = events.filter((event) => event.type === 'document-opened').filter(({ top }) => top);
  const own = opened.find(({ doc }) => doc === call.document.id);
  return (own ?? opened.findLast(({ shownAt }) => shownAt <= call.time) ?? call.document).url;
}

/** Turns calls of one log into steps, in the order in which they were made. */
export function replaySteps(log: Pick<EventLog, 'events' | 'model'>, selected: Iterable<CallRow>): ReplayStep[] {
  const calls = [...selected].sort((a, b) => a.time - b.time || a.ordinal - b.ordinal);
  const navigations = log.model.rows.filter((row) => row.kind === 'navigation').filter((row) => row.document.top);
  const navigationTimes = navigations.map(({ time }) => time);
  const actionTimes = log.events
    .filter((event) => event.type === 'call-start' || (event.type === 'gesture' && !event.continues))
    .map(({ time }) => time)
    .sort((a, b) => a - b);
  const startUrl = calls[0] && firstUrl(log, calls[0]);
  /** The navigations from this index on are not explained by an earlier step. */
  let unexplained: number | undefined;

  return calls.map((call): ReplayStep => {
    const end = call.time + (call.duration ?? 0);
    // A form call is submitted by a gesture, which is part of it.
    const nextAction = actionTimes[indexAfter(actionTimes, call.tool?.form ? end : call.time)] ?? Infinity;
    const first = indexAfter(navigationTimes, call.time);
    const isOwn = ({ time, replacesDocument }: NavigationRow): boolean =>
      time < nextAction && time <= end + (replacesDocument ? PAGE_LOAD_MS : QUIET_MS);
    let last = first;
    for (let next = navigations[last]; next && isOwn(next); next = navigations[last]) last++;
    const arrival = arrivalOf(navigations.slice(unexplained ?? first, first));
    const overMcp = call.caller === 'mcp' && isFailure(call.status);
    unexplained = last;
    return {
      call,
      input: inputToRepeat(call),
      obstacle: obstacleOf(call),
      url: navigations[first - 1]?.url ?? startUrl ?? '',
      endUrl: navigations[last - 1]?.url ?? startUrl ?? '',
      arrival,
      navigates: arrivalOf(navigations.slice(first, last)),
      isSettled: nextAction > end + QUIET_MS,
      patience: call.status === 'cancelled' ? (call.duration ?? 0) : isPending(call) ? UNENDED_MS : undefined,
      overMcp,
      isUnknown: !call.tool && (call.status === 'threw' || overMcp),
    };
  });
}

/** Whether the page had the browser's own WebMCP, which changes what a polyfill does. */
export function usesNative(steps: readonly ReplayStep[]): boolean {
  return steps.some(({ call }) => call.document.runtimes.some((name) => name.includes('native')));
}
