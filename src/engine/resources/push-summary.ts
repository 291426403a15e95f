import { formatDuration } from '../../common/text.ts';
import { isPageLoad } from '../model/actions.ts';
import type { Action, HistoryRow, Model, Resource, ResourceFindingId, ResourceLog, ValueRow } from '../model/types.ts';
import { isTickingAt } from './causes.ts';
import { severityOf } from './finding-guide.ts';
import { isMissed } from './unpushed.ts';

/** What one action can have done to one resource. A # in the text stands for the number of pushes. */
export const PUSH_SUMMARIES = {
  'pushed-once': ['pushed once', 'ok', 'Agents were told exactly once.'],
  'pushed-often': ['pushed # times', '', 'These are steps, and no fault.'],
  echoed: ['echoed ×#', 'warning', 'It was pushed more than once with no wait between.'],
  'pushed-unchanged': ['pushed unchanged', 'warning', 'The push carried the value that it already had.'],
  suppressed: ['suppressed', '', 'It signalled, and the runtime dropped the push as unchanged.'],
  'first-push': ['first push', 'quiet', 'The first signal after a registration is sent even if nothing has changed.'],
  'changed-later': ['changed later', '', 'It changed after this action had closed: a slow result, or something else.'],
  'awaiting-push': ['awaiting push', '', 'Re-reading found a change. Its push may still come.'],
  'not-pushed': ['changed, no push', 'error', 'It changed and no push came, so agents hold stale state.'],
  changed: ['changed', '', 'Re-reading found a change, and no push is due for it.'],
  threw: ['getter threw', 'error', 'Reading it threw.'],
  ticking: ['self-changing', 'quiet', 'It changes on its own, so its pushes say nothing about this action.'],
  untouched: ['untouched', 'quiet', 'No push came, and re-reading has found no change.'],
} as const satisfies Record<string, [text: string, tone: string, meaning: string]>;
type PushSummary = keyof typeof PUSH_SUMMARIES;

/** The action that verdicts are about. A scroll that changed nothing does not take the place of a click. */
export function latestAction(model: Model): Action | undefined {
  const action = model.actions.findLast(({ kind, effects }) => kind !== 'motion' || effects);
  return action && !isPageLoad(action) ? action : undefined;
}

function isPush(row: HistoryRow): row is ValueRow {
  return 'via' in row && !row.opening && (row.via === 'push' || row.pushedLateAt !== undefined);
}

function isUnpushed(row: HistoryRow): row is ValueRow {
  return row.kind === 'change' && row.via !== 'push' && row.pushedLateAt === undefined;
}

/** How long a gesture's next step may take, as when a slow server answers. */
const STEP_REACH_MS = 10_000;
/** A verdict is drawn often, so it looks no further back in a history than this. */
const RECENT_ROWS = 50;

/** The changes with no cause between this action and the next. */
function laterRows(action: Action, { log }: Resource): ValueRow[] {
  const recent = log.history.slice(-RECENT_ROWS);
  return recent.filter((row): row is ValueRow => row.kind === 'change' && row.follows === action);
}

/** An action's pushes of a resource. A gesture has no end to wait for, so the push that follows its own is one too. */
export function pushesIn(action: Action, resource: Resource): ValueRow[] {
  const own = action.effects?.get(resource.log)?.rows.filter(isPush) ?? [];
  const [last, next] = [own.at(-1), laterRows(action, resource).find(isPush)];
  const isStep = last && next && next.time - last.time <= STEP_REACH_MS && !resource.log.ticking;
  return isStep && action.kind === 'gesture' ? [...own, next] : own;
}

/** Such as "a request, then a wait of 200 ms", for the first few of an action's steps. */
export function betweenSteps(action: Action, steps: ValueRow[]): string {
  const requests = (action.row?.kind === 'call' && action.row.requests) || [];
  const gaps = steps.slice(1, 4).map(({ time, followsNavigation }, index) => {
    const from = steps[index]?.time ?? time;
    if (followsNavigation) return 'a navigation';
    const wasRequested = requests.some((request) => request.time + request.duration > from && request.time < time);
    return `${wasRequested ? 'a request and ' : ''}a wait of ${formatDuration(time - from)}`;
  });
  return [...gaps, ...(steps.length > 4 ? ['more'] : [])].join(', then ');
}

export function pushSummaryOf(action: Action, resource: Resource): PushSummary {
  const rows = action.effects?.get(resource.log)?.rows ?? [];
  const later = laterRows(action, resource);
  const steps = pushesIn(action, resource);
  const has = (id: ResourceFindingId, among: HistoryRow[] = rows): boolean =>
    among.some((row) => row.findings.some((finding) => finding.rule === id));
  const unpushed = rows.filter(isUnpushed);
  if (unpushed.some(isMissed)) return 'not-pushed';
  if (rows.some((row) => row.kind === 'error' && !row.stalled)) return 'threw';
  if (has('echo', steps)) return 'echoed';
  if (isTickingAt(resource.log, action.time) && steps.length !== 1) return 'ticking';
  if (steps.length > 1) return 'pushed-often';
  if (steps.length === 1) return has('unchanged-push') ? 'pushed-unchanged' : 'pushed-once';
  if (unpushed.length > 0) {
    return resource.canPush && unpushed.some((row) => resource.unpushed.includes(row)) ? 'awaiting-push' : 'changed';
  }
  if (later.length > 0) return 'changed-later';
  if (rows.some((row) => row.kind === 'suppressed')) return 'suppressed';
  return rows.some((row) => row.kind === 'push') ? 'first-push' : 'untouched';
}

export const ACTIVITY_SLOTS = 24;
const SLOT_MS = 60_000 / ACTIVITY_SLOTS;

/** A few seconds in which a resource did something. */
interface ActivitySlot {
  /** From 0, the oldest. */
  index: number;
  pushes: number;
  fault?: 'error' | 'warning';
}

/** The minute up to `end`. Slots begin at fixed times, so an entry never moves from one to another. */
export function activityOf({ history }: ResourceLog, end: number): ActivitySlot[] {
  const first = Math.floor(end / SLOT_MS) - ACTIVITY_SLOTS + 1;
  const slots: ActivitySlot[] = [];
  for (let at = history.length - 1, row = history[at]; row; row = history[--at]) {
    const index = Math.min(Math.floor(row.time / SLOT_MS) - first, ACTIVITY_SLOTS - 1);
    if (index < 0) break;
    if (row.kind === 'reading') continue;
    let slot = slots.at(-1);
    if (slot?.index !== index) slots.push((slot = { index, pushes: 0 }));
    if (isPush(row)) slot.pushes += 1;
    for (const severity of row.findings.map(severityOf)) {
      if (severity !== 'info' && slot.fault !== 'error') slot.fault = severity;
    }
  }
  return slots.reverse();
}
