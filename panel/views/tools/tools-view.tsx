import './tools.css';
import type { VNode } from 'preact';
import { formatDuration, formatNumber, plural } from '../../../src/common/format.ts';
import { clip } from '../../../src/common/text.ts';
import { successorOf } from '../../../src/engine/calls/successor.ts';
import { matchingRejections, matchingTools } from '../../../src/engine/calls/tool-filter.ts';
import { coverageOf, timingOf } from '../../../src/engine/calls/tool-stats.ts';
import { surfaceOf } from '../../../src/engine/model/surface.ts';
import type { Tool } from '../../../src/engine/model/types.ts';
import { Button } from '../../components/button.tsx';
import { EmptyPage } from '../../components/page-state.tsx';
import { EmptyState, FilterInput, FrameTag, Toggle } from '../../components/parts.tsx';
import { Split } from '../../components/split.tsx';
import { VirtualList } from '../../components/virtual-list.tsx';
import { ToolOverrideTag } from '../../overrides/marks.tsx';
import { useStore } from '../../store/store.ts';
import { ToolMark } from '../audit/marks.tsx';
import { CallThatLedHere, InsecureFrames } from './missing-tools.tsx';
import { TokenCosts } from './token-costs.tsx';
import { CallCounter, FailureCounter } from './tool-counters.tsx';
import { SafetyTag, ToolDetail } from './tool-detail.tsx';

const FILTER_HINT =
  'Searches names, descriptions and tags. Also tool:cart, frame:top, status:failed, and - to exclude.';
const SHOWN_REJECTIONS = 3;

function NoTools(): VNode {
  const { filterTimeline, shownModel } = useStore();
  const { runtimes } = surfaceOf(shownModel());
  const rejected = shownModel().made.some(
    (row) => row.kind === 'registration' && row.change === 'rejected' && !row.withdrawn,
  );
  return (
    <EmptyState title="No tools are registered" state="no-tools">
      <CallThatLedHere />
      <InsecureFrames />
      <p>
        WebMCP is here{runtimes.length > 0 && ` (${clip(runtimes.join(' + '), 80)})`}, and the page has registered no
        tool. One appears as soon as it does:
      </p>
      <pre>{`document.modelContext.registerTool({
  name: 'greet',
  description: 'Say hello.',
  execute: () => 'Hello',
});`}</pre>
      {rejected && (
        <Button text="Show rejected registrations" onClick={() => filterTimeline('rejected', ['registrations'])} />
      )}
    </EmptyState>
  );
}

function Coverage({ tools }: { tools: readonly Tool[] }): VNode {
  const { onlyUncalled } = useStore();
  const { called, untriedLevels } = coverageOf(tools);
  const uncalled = tools.length - called;
  return (
    <>
      {(uncalled > 0 || onlyUncalled.value) && (
        <Toggle
          text={`${formatNumber(uncalled)} not called`}
          on={onlyUncalled}
          title="Show only the tools that nothing has called"
        />
      )}
      <span class="figure" data-testid="coverage">
        {uncalled === 0 && 'All called'}
        {called > 0 && untriedLevels.length > 0 && `No ${untriedLevels.join(' or ')} tool tried`}
      </span>
    </>
  );
}

function ToolLine({ tool }: { tool: Tool }): VNode {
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

function NoMatch({ total }: { total: number }): VNode {
  const { showRow, shownModel, toolQuery } = useStore();
  return (
    <div class="empty">
      <p>{total === 0 ? 'No tools are registered now.' : `None of the ${plural(total, 'tool')} matches the filter.`}</p>
      {matchingRejections(shownModel(), toolQuery.value)
        .slice(0, SHOWN_REJECTIONS)
        .map((row) => (
          <p key={row.id}>
            The registration of <b>{clip(row.name, 60)}</b> was rejected.{' '}
            <Button text="Show why" look="link" onClick={() => showRow(row)} />
          </p>
        ))}
    </div>
  );
}

export function ToolsView(): VNode {
  const { onlyUncalled, overrideOf, selectedToolId, shownModel, toolFindings, toolQuery } = useStore();
  const model = shownModel();
  const { tools } = surfaceOf(model);
  const earlier = model.toolLogs.get(selectedToolId.value ?? '')?.latest;
  const chosen = earlier && (successorOf(model, earlier) ?? earlier);
  // A tool that its page has removed may be back in a moment, and someone may be typing in its form.
  if (tools.length === 0 && !chosen?.document.open)
    return (
      <EmptyPage>
        <NoTools />
      </EmptyPage>
    );
  // To run a tool from the list of those not called must not take its result away.
  const among = onlyUncalled.value ? tools.filter((tool) => tool.log.calls === 0 || tool === chosen) : tools;
  const matches = (some: readonly Tool[]): readonly Tool[] =>
    matchingTools(some, toolQuery.value, (tool) => [
      ...(tool.log.failed > 0 ? ['failed'] : []),
      ...(tool.ref.slot ? ['navigator'] : []),
      ...(overrideOf(tool) ? ['overridden'] : []),
      ...(toolFindings.value.get(tool.id) ?? []).flatMap(({ rule }) => ['findings', rule.id]),
    ]);
  const shown = matches(among);
  const selected =
    chosen && (shown.includes(chosen) || (!tools.includes(chosen) && matches([chosen]).length > 0)) ? chosen : shown[0];
  const list = (
    <>
      <div class="bar">
        <FilterInput query={toolQuery} hint={FILTER_HINT} />
        <Coverage tools={tools} />
        <TokenCosts tools={tools} />
      </div>
      {shown.length === 0 ? (
        <NoMatch total={tools.length} />
      ) : (
        <VirtualList
          label="Tools"
          items={shown}
          keyOf={(tool) => `${tool.document.id} ${tool.id}`}
          selected={selected}
          onSelect={(tool) => (selectedToolId.value = tool.id)}
          attributesOf={(tool) => ({ 'data-tool': tool.name })}
        >
          {(tool) => <ToolLine tool={tool} />}
        </VirtualList>
      )}
    </>
  );
  const detail = selected && <ToolDetail tool={selected} isRegistered={tools.includes(selected)} />;
  const pin = (): unknown => (selectedToolId.value = selected?.id);
  return (
    <>
      <InsecureFrames />
      <Split name="tools" wide={38} narrow={36} rows={tools.length} bars={1} onUse={pin} list={list} detail={detail} />
    </>
  );
}
