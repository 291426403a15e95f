import './tools.css';
import { signal } from '@preact/signals';
import type { VNode } from 'preact';
import { formatDuration, formatNumber, plural } from '../../../src/common/format.ts';
import { matching } from '../../../src/common/query.ts';
import { clip } from '../../../src/common/text.ts';
import { coverageOf, timingOf } from '../../../src/engine/calls/tool-stats.ts';
import { surfaceOf } from '../../../src/engine/model/surface.ts';
import type { Tool } from '../../../src/engine/model/types.ts';
import { Button } from '../../components/button.tsx';
import { FrameTag } from '../../components/frame-tag.tsx';
import { EmptyPage } from '../../components/page-state.tsx';
import { EmptyState, FilterInput, Toggle } from '../../components/parts.tsx';
import { Split } from '../../components/split.tsx';
import { VirtualList } from '../../components/virtual-list.tsx';
import { useLiveStore, useStore, viewState } from '../../store/store.ts';
import { ToolMark } from '../audit/marks.tsx';
import { CallCounter, FailureCounter } from './tool-counters.tsx';
import { SafetyTag, ToolDetail } from './tool-detail.tsx';

const useFilters = viewState(() => ({ query: signal(''), onlyUncalled: signal(false) }));

function NoTools(): VNode {
  const { filterTimeline, shownModel } = useStore();
  const { runtimes } = surfaceOf(shownModel());
  const rejected = shownModel().made.some((row) => row.kind === 'registration' && row.change === 'rejected');
  return (
    <EmptyState title="No tools are registered" state="no-tools">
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
  useLiveStore();
  const { onlyUncalled } = useFilters();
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
      <ToolMark tool={tool} />
      <FailureCounter tool={tool} />
      {tool.form && <span class="tag">form</span>}
      <SafetyTag tool={tool} />
      <CallCounter tool={tool} />
    </>
  );
}

export function ToolsView(): VNode {
  const { selectedToolId, shownModel } = useStore();
  const { query, onlyUncalled } = useFilters();
  const model = shownModel();
  const { tools } = surfaceOf(model);
  if (tools.length === 0)
    return (
      <EmptyPage>
        <NoTools />
      </EmptyPage>
    );
  const among = onlyUncalled.value ? tools.filter(({ log }) => log.calls === 0) : tools;
  const shown = matching(among, query.value, {
    texts: ({ name, title, description, safety }) => [name, title, description, safety],
  });
  const id = selectedToolId.value;
  const earlier = id === undefined ? undefined : model.toolLogs.get(id)?.latest;
  // A frame gets a new number when the page around it reloads.
  const isSuccessor = (tool: Tool): boolean =>
    earlier?.document.open === false && tool.name === earlier.name && tool.document.url === earlier.document.url;
  const selected = tools.find((tool) => tool.id === id) ?? tools.find(isSuccessor) ?? earlier ?? shown[0];
  const list = (
    <>
      <div class="bar">
        <FilterInput query={query} />
        <Coverage tools={tools} />
      </div>
      {shown.length === 0 ? (
        <p class="empty">None of the {plural(tools.length, 'tool')} matches the filter.</p>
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
    <Split name="tools" wide={38} narrow={36} rows={tools.length} bars={1} onUse={pin} list={list} detail={detail} />
  );
}
