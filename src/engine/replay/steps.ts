import { mapMembers, parseJson } from '../../common/json.ts';
import { isFailure } from '../../events/digest.ts';
import { inputToRepeat } from '../calls/calls.ts';
import type { EventLog } from '../log/event-log.ts';
import { QUIET_MS } from '../model/actions.ts';
import { isWhole, valueOf } from '../model/snapshots.ts';
import type { CallRow, NavigationRow } from '../model/types.ts';
import type { Arrival } from '../session/host.ts';
import { webUrl } from './addresses.ts';
import { findCarriedValues, type TracedCall } from './carried-values.ts';
import { isInBareList, isNamedLookup, onlyReads, sendsWrite } from './lookups.ts';
import { callOutcome, type PlannedCall, rowsBefore, valueIn } from './outcome.ts';
import type { Recorded } from './step-runner.ts';

/** A new page that arrives this soon after a call, with nothing else done between, is that call's doing. */
const PAGE_LOAD_MS = 3000;

export interface ReplayStep extends TracedCall, Pick<PlannedCall, 'without' | 'navigates' | 'reads' | 'lookFirst'> {
  /** Why it cannot be run again. */
  obstacle: string | undefined;
  /** Where the call left the top page. */
  endUrl: string;
  /** Something other than the step before brought the page to `url`, so the replay has to. */
  arrival: Arrival | undefined;
  /** Nothing else happened until the call's effects had died down, so its recorded changes are all of them. */
  isSettled: boolean;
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

function obstacleOf({ input, override }: CallRow): string | undefined {
  // Only a delay, or a hold that changed nothing, leaves a call that the tool itself would answer in the same way.
  const ranAsGiven = (override?.decision ?? (override?.ran && 'continue')) === 'continue' && !override?.input;
  if (override && override.kind !== 'delay' && !ranAsGiven)
    return 'An override changed it, so its outcome is not the tool’s own.';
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
export function replaySteps(log: Pick<EventLog, 'events' | 'model'>, selected: readonly CallRow[]): ReplayStep[] {
  // A probe's calls are no part of a flow. They are steps only where nothing else is chosen, as for one finding's test.
  const flow = selected.filter(({ caller }) => caller !== 'probe');
  const calls = (flow.length > 0 ? flow : [...selected]).sort((a, b) => a.time - b.time || a.ordinal - b.ordinal);
  const navigations = log.model.rows.filter((row) => row.kind === 'navigation').filter((row) => row.document.top);
  const navigationTimes = navigations.map(({ time }) => time);
  const actionTimes = log.events
    .filter((event) => event.type === 'call-start' || (event.type === 'gesture' && !event.continues))
    .map(({ time }) => time)
    .sort((a, b) => a - b);
  const startUrl = calls[0] ? firstUrl(log, calls[0]) : '';
  const writesByMethod = log.model.rows.some((row) => row.kind === 'call' && sendsWrite(row));
  /** The navigations from this index on are not explained by an earlier step. */
  let unexplained: number | undefined;

  const steps = calls.map((call): ReplayStep => {
    const end = call.time + (call.duration ?? 0);
    // A form call is submitted by a gesture, which is part of it.
    const nextAction = actionTimes[indexAfter(actionTimes, call.tool?.form ? end : call.time)] ?? Infinity;
    const first = indexAfter(navigationTimes, call.time);
    // A watched page says when it asks to go, so any other reload is the person's.
    const mayReload = !call.page || call.page.leaves !== undefined;
    const isOwn = ({ time, how, replacesDocument }: NavigationRow): boolean =>
      time < nextAction &&
      time <= end + (replacesDocument ? PAGE_LOAD_MS : QUIET_MS) &&
      (mayReload || how !== 'reload');
    let last = first;
    for (let next = navigations[last]; next && isOwn(next); next = navigations[last]) last++;
    const arrival = arrivalOf(navigations.slice(unexplained ?? first, first));
    unexplained = last;
    const url = navigations[first - 1]?.url ?? startUrl;
    const address = webUrl(url)?.href.replace(/^https?:\/\/[^/]*/, '') ?? '';
    return {
      call,
      url,
      sent: { input: parseJson(inputToRepeat(call)), address },
      carried: [],
      reads: onlyReads(call, writesByMethod),
      obstacle: obstacleOf(call),
      endUrl: navigations[last - 1]?.url ?? startUrl,
      arrival,
      navigates: arrivalOf(navigations.slice(first, last)),
      isSettled: nextAction > end + QUIET_MS,
    };
  });
  findCarriedValues(steps);
  for (const source of new Set(steps.flatMap(({ carried }) => carried.flatMap(({ sources }) => sources)))) {
    // Only a look before the write can show which of a list's bare ids that write made.
    const list = steps[source.step];
    if (!list?.reads || list.obstacle || list.carried.length > 0 || !isInBareList(source, list.call)) continue;
    const write = steps.slice(0, source.step).findLast(({ reads, call }) => !reads && !isNamedLookup(call.name));
    if (write) write.lookFirst = { ...write.lookFirst, [list.call.name]: list.sent.input };
  }
  return steps;
}

/** What the runner is to do for a step, and to expect. */
export function planCall({ call, navigates, isSettled, reads, lookFirst }: ReplayStep): PlannedCall {
  // An MCP server may have refused it before the tool ran, so it has to go that way again.
  const overMcp = call.caller === 'mcp' && isFailure(call.status);
  const unregistered = !call.tool && (call.status === 'threw' || overMcp);
  const { status = null, resources, page, ...ending } = callOutcome(call);
  const before = Object.fromEntries(rowsBefore(call));
  const had = mapMembers(before, (row) => (row.resource.log.ticking ? null : (valueIn(row) ?? null)));
  return {
    tool: call,
    // Each way of calling has words of its own for a tool that is not there.
    ...(unregistered && !overMcp ? {} : ending),
    status,
    page,
    // A page that has gone took its resources with it.
    resources: navigates === 'load' ? {} : resources,
    had,
    unchanged: isSettled && navigates !== 'load' ? (uri) => valueIn(before[uri]) : undefined,
    navigates,
    cancelAfter: call.status === 'cancelled' ? Math.round(call.duration ?? 0) : undefined,
    overMcp,
    unregistered,
    reads,
    lookFirst,
  };
}

/** The run began when its first page did. */
export function recordedRun(steps: readonly ReplayStep[]): Recorded {
  const [first, last] = [steps[0], steps.at(-1)?.call];
  const to = Math.ceil((last?.time ?? 0) + (last?.duration ?? 0));
  return { url: first?.url ?? '', from: Math.floor(first?.call.document.shownAt ?? 0), to };
}

/** Whether the page had the browser's own WebMCP, which changes what a polyfill does. */
export function usesNative(steps: readonly ReplayStep[]): boolean {
  return steps.some(({ call }) => call.document.runtimes.some((name) => name.includes('native')));
}
