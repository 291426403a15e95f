import { signal } from '@preact/signals';
import type { VNode } from 'preact';
import { useMemo } from 'preact/hooks';
import { formatNumber } from '../../src/common/text.ts';
import type { Action, HistoryRow, Resource } from '../../src/engine/model/types.ts';
import { betweenSteps, PUSH_SUMMARIES, pushesIn, pushSummaryOf } from '../../src/engine/resources/push-summary.ts';
import { differencesBetween, isSummarised, changeSummary } from '../../src/engine/resources/values.ts';
import type { Settings } from '../../src/events/settings.ts';
import type { Snapshot } from '../../src/events/values.ts';
import { DiffView } from '../components/diff-view.tsx';
import { Tag } from '../components/parts.tsx';
import { useStore } from '../store/store.ts';

const UNCHECKED = ['no push', 'quiet', 'No push came. Re-reading is off, so it may still have changed.'] as const;

export function isReread({ uri }: Resource, { reread, paused }: Settings): boolean {
  return reread && !paused.includes(uri);
}

/** What one action did to one resource. */
export function PushTag({ action, resource }: { action: Action; resource: Resource }): VNode {
  const { recording, settings } = useStore();
  const summary = pushSummaryOf(action, resource);
  const isUnchecked = summary === 'untouched' && !recording.value && !isReread(resource, settings.value);
  const [text, tone, meaning] = isUnchecked ? UNCHECKED : PUSH_SUMMARIES[summary];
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
