import type { VNode } from 'preact';
import { formatNumber } from '../../src/common/format.ts';
import type { Action, Resource } from '../../src/engine/model/types.ts';
import { type PushSummary, pushSummaryOf } from '../../src/engine/resources/push-summary.ts';
import type { Settings } from '../../src/events/settings.ts';
import { useLiveStore } from '../store/store.ts';

type Wording = [text: string, tone: string, meaning: string];

const WORDINGS: Record<PushSummary, Wording> = {
  'pushed-once': ['pushed once', 'ok', 'Agents were told exactly once.'],
  'pushed-often': ['pushed', '', 'No echo: the action was continuous, or earlier ones were still owed a push.'],
  echoed: ['echoed', 'warning', 'One action pushed it more than once.'],
  'pushed-unchanged': ['pushed unchanged', 'warning', 'The push carried the value that it already had.'],
  suppressed: ['suppressed', '', 'It signalled, and the runtime dropped the push as unchanged.'],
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
  const { recording, settings } = useLiveStore();
  const summary = pushSummaryOf(action, resource);
  const isUnchecked = summary === 'untouched' && !recording.value && !isReread(resource, settings.value);
  const [text, tone, meaning] = isUnchecked ? UNCHECKED : WORDINGS[summary];
  const pushes = action.effects?.get(resource.log)?.pushes ?? 0;
  return (
    <span class={`tag ${tone}`} data-push={summary} title={meaning}>
      {text}
      {(summary === 'echoed' || summary === 'pushed-often') && ` ×${formatNumber(pushes)}`}
    </span>
  );
}
