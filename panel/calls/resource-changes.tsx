import { signal } from '@preact/signals';
import type { VNode } from 'preact';
import { useMemo } from 'preact/hooks';
import { formatNumber } from '../../src/common/format.ts';
import type { Action, HistoryRow, Resource } from '../../src/engine/model/types.ts';
import { betweenSteps, type PushSummary, pushSummaryOf, pushesIn } from '../../src/engine/resources/push-summary.ts';
import { differencesBetween, isSummarised, changeSummary } from '../../src/engine/resources/values.ts';
import type { Settings } from '../../src/events/settings.ts';
import type { Snapshot } from '../../src/events/values.ts';
import { DiffView } from '../components/diff-view.tsx';
import { Tag } from '../components/parts.tsx';
import { useStore } from '../store/store.ts';

/** A # in the text stands for the number of pushes. */
type Wording = [text: string, tone: string, meaning: string];

const WORDINGS: Record<PushSummary, Wording> = {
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
};
const UNCHECKED: Wording = ['no push', 'quiet', 'No push came. Re-reading is off, so it may still have changed.'];

export function isReread({ uri }: Resource, { reread, paused }: Settings): boolean {
  return reread && !paused.includes(uri);
}

/** What one action did to one resource. */
export function PushTag({ action, resource }: { action: Action; resource: Resource }): VNode {
  const { recording, settings } = useStore();
  const summary = pushSummaryOf(action, resource);
  const isUnchecked = summary === 'untouched' && !recording.value && !isReread(resource, settings.value);
  const [text, tone, meaning] = isUnchecked ? UNCHECKED : WORDINGS[summary];
  const steps = pushesIn(action, resource);
  const between = summary === 'pushed-often' ? `Between them lay ${betweenSteps(action, steps)}. ` : '';
  const shown = text.replace('#', formatNumber(steps.length));
  return <Tag text={shown} look={tone} data-push={summary} title={between + meaning} />;
}

interface ChangesProps {
  resource: Resource;
  from: Snapshot | undefined;
  to: Snapshot | undefined;
}

export function ResourceDiff({ resource, from, to }: ChangesProps): VNode {
  const differences = useMemo(() => differencesBetween(resource, from, to), [from, to]);
  if (differences) return <DiffView differences={differences} />;
  const why = from && to ? 'is no longer held, or cannot be read' : 'was never read';
  return <p class="muted">One of the two values {why}, so they cannot be compared.</p>;
}

/** How long one frame may spend comparing values for the rows of lists. */
const FRAME_BUDGET_MS = 10;

/** A component that reads it is drawn again in the next frame. */
const blank = signal({ text: '' });
let spent: number | undefined;

function startFrame(): void {
  spent = undefined;
  blank.value = { text: '' };
}

/** An entry of a history in a line. With many large values on show, some are blank until a later frame. */
export function historyLine(row: HistoryRow): string {
  if (row.kind === 'suppressed') return 'push suppressed: value unchanged';
  if (row.kind === 'error') return row.error.message;
  if (row.opening) return 'same value: a first push is always sent';
  if (isSummarised(row)) return changeSummary(row);
  if (spent === undefined) requestAnimationFrame(() => setTimeout(startFrame));
  spent ??= 0;
  if (spent > FRAME_BUDGET_MS) return blank.value.text;
  const start = performance.now();
  const summary = changeSummary(row);
  spent += performance.now() - start;
  return summary;
}
