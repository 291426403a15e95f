import type { VNode } from 'preact';
import { formatNumber, plural } from '../../../src/common/format.ts';
import { exactTerm } from '../../../src/common/query.ts';
import { frameLabel, surfaceOf } from '../../../src/engine/model/surface.ts';
import type { Tool } from '../../../src/engine/model/types.ts';
import { Button } from '../../components/button.tsx';
import { Icon } from '../../components/icon.tsx';
import { type Store, useStore } from '../../store/store.ts';

/** Shows one tool's calls in the Timeline, without those of a namesake in another frame. */
export function showCalls({ shownModel, filterTimeline }: Store, tool: Tool, onlyFailed: boolean): void {
  const hasNamesake = surfaceOf(shownModel()).tools.some((other) => other.name === tool.name && other.id !== tool.id);
  const terms = [exactTerm('tool', tool.name), hasNamesake && exactTerm('frame', frameLabel(tool.document))];
  filterTimeline([...terms, onlyFailed && 'status:failed'].filter(Boolean).join(' '), ['calls']);
}

// The list's own keys move between rows, so the counters stay out of the tab order. The Calls tab has the same links.

export function FailureCounter({ tool }: { tool: Tool }): VNode | null {
  const store = useStore();
  const { failed } = tool.log;
  if (failed === 0) return null;
  const title = `Show ${plural(failed, 'failed call')}`;
  return (
    <button
      type="button"
      class="counter error"
      tabIndex={-1}
      title={title}
      onClick={() => showCalls(store, tool, true)}
    >
      <Icon name="error" /> <span data-testid="failed">{formatNumber(failed)}</span>
    </button>
  );
}

export function CallCounter({ tool }: { tool: Tool }): VNode {
  const store = useStore();
  const { calls } = tool.log;
  if (calls === 0) {
    return (
      <span class="counter calls muted" data-testid="count" title="Not called yet">
        0
      </span>
    );
  }
  return (
    <Button
      text={formatNumber(calls)}
      look="counter calls"
      data-testid="count"
      tabIndex={-1}
      title={`Show ${plural(calls, 'call')}`}
      onClick={() => showCalls(store, tool, false)}
    />
  );
}
