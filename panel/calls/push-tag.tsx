import type { VNode } from 'preact';
import { formatNumber } from '../../src/common/format.ts';
import type { Action, Resource } from '../../src/engine/model/types.ts';
import { betweenSteps, type PushSummary, pushSummaryOf, stepsOf } from '../../src/engine/resources/push-summary.ts';
import type { Settings } from '../../src/events/settings.ts';
import { useStore } from '../store/store.ts';

type Wording = [text: string, tone: string, meaning: string];

const WORDINGS: Record<PushSummary, Wording> = {
  'pushed-once': ['pushed once', 'ok', 'Agents were told exactly once.'],
  'pushed-often': ['pushed', '', 'These are steps, and no fault.'],
  echoed: ['echoed', 'warning', 'It was pushed more than once with no wait between.'],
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
  const steps = stepsOf(action, resource);
  const between = summary === 'pushed-often' ? `Between them lay ${betweenSteps(action, steps)}. ` : '';
  return (
    <span class={`tag ${tone}`} data-push={summary} title={between + meaning}>
      {text}
      {summary === 'echoed' && ` ×${formatNumber(steps.length)}`}
      {summary === 'pushed-often' && ` ${formatNumber(steps.length)} times`}
    </span>
  );
}
