import './tools.css';
import type { VNode } from 'preact';
import { formatNumber, plural } from '../../../src/common/format.ts';
import { clip } from '../../../src/common/text.ts';
import { coverageOf, matchingRejections, matchingTools } from '../../../src/engine/calls/tool-list.ts';
import { successorOf } from '../../../src/engine/calls/tools.ts';
import { surfaceOf } from '../../../src/engine/model/surface.ts';
import type { Tool } from '../../../src/engine/model/types.ts';
import { Button } from '../../components/button.tsx';
import { EmptyPage } from '../../components/page-state.tsx';
import { FilterInput, Toggle } from '../../components/parts.tsx';
import { Split } from '../../components/split.tsx';
import { VirtualList } from '../../components/virtual-list.tsx';
import { ProbeButton } from '../../probe/probe-button.tsx';
import { useStore } from '../../store/store.ts';
import { InsecureFrames, NoTools } from './missing-tools.tsx';
import { TokenCosts } from './token-costs.tsx';
import { ToolDetail } from './tool-detail.tsx';
import { ToolLine } from './tool-line.tsx';

const FILTER_HINT =
  'Searches names, descriptions and tags. Also tool:cart, frame:top, status:failed, and - to exclude.';
const SHOWN_REJECTIONS = 3;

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
        <ProbeButton />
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
