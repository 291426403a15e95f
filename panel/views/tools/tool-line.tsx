import type { ComponentProps, VNode } from 'preact';
import { formatDuration, formatNumber, plural } from '../../../src/common/format.ts';
import { exactTerm } from '../../../src/common/query.ts';
import { clip } from '../../../src/common/text.ts';
import { timingOf } from '../../../src/engine/calls/tool-list.ts';
import { frameLabel, surfaceOf } from '../../../src/engine/model/surface.ts';
import type { Tool } from '../../../src/engine/model/types.ts';
import { Button, Icon } from '../../components/button.tsx';
import { FrameTag } from '../../components/parts.tsx';
import { ToolOverrideTag } from '../../overrides/marks.tsx';
import { useStore } from '../../store/store.ts';
import { ToolMark } from '../audit/marks.tsx';

type CallsLinkProps = { tool: Tool; onlyFailed?: boolean } & ComponentProps<typeof Button>;

/** Shows one tool's calls in the Timeline, without those of a namesake in another frame. */
export function CallsLink({ tool, onlyFailed, ...button }: CallsLinkProps): VNode {
  const { filterTimeline, shownModel } = useStore();
  const show = (): void => {
    const hasNamesake = surfaceOf(shownModel()).tools.some(({ name, id }) => name === tool.name && id !== tool.id);
    const terms = [exactTerm('tool', tool.name), hasNamesake && exactTerm('frame', frameLabel(tool.document))];
    filterTimeline([...terms, onlyFailed && 'status:failed'].filter(Boolean).join(' '), ['calls']);
  };
  return <Button look="link" {...button} onClick={show} />;
}

// The list's own keys move between rows, so the counters stay out of the tab order. The Calls tab has the same links.
function FailureCounter({ tool }: { tool: Tool }): VNode | null {
  useStore();
  const { failed } = tool.log;
  if (failed === 0) return null;
  const title = `Show ${plural(failed, 'failed call')}`;
  const text = (
    <>
      <Icon name="error" /> <span data-testid="failed">{formatNumber(failed)}</span>
    </>
  );
  return <CallsLink tool={tool} onlyFailed text={text} look="counter error" tabIndex={-1} title={title} />;
}

function CallCounter({ tool }: { tool: Tool }): VNode {
  useStore();
  const { calls } = tool.log;
  if (calls === 0) {
    return (
      <span class="counter calls muted" data-testid="count" title="Not called yet">
        0
      </span>
    );
  }
  const [text, title] = [formatNumber(calls), `Show ${plural(calls, 'call')}`];
  return <CallsLink tool={tool} text={text} look="counter calls" data-testid="count" tabIndex={-1} title={title} />;
}

export function SafetyTag({ tool }: { tool: Tool }): VNode {
  return <span class={`tag ${tool.safety === 'destructive' ? 'warning' : ''}`}>{tool.safety}</span>;
}

export function ToolLine({ tool }: { tool: Tool }): VNode {
  const timing = timingOf(tool.log);
  return (
    <>
      <span class="name ellipsis">{clip(tool.name)}</span>
      <FrameTag document={tool.document} />
      {tool.ref.slot && <span class="tag">navigator</span>}
      <span class="summary ellipsis">{clip(tool.description)}</span>
      {timing && (
        <span class="figure timing" title="Median and slowest time">
          {formatDuration(timing.median)} / {formatDuration(timing.slowest)}
        </span>
      )}
      <ToolOverrideTag tool={tool} />
      <ToolMark tool={tool} />
      <FailureCounter tool={tool} />
      {tool.form && <span class="tag">form</span>}
      <SafetyTag tool={tool} />
      <CallCounter tool={tool} />
    </>
  );
}
