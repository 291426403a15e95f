import type { VNode } from 'preact';
import { clip, formatNumber, plural } from '../../../src/common/text.ts';
import { callsLeadingTo } from '../../../src/engine/calls/calls.ts';
import { coverageOf, matchingRejections, matchingTools, tokensOf } from '../../../src/engine/calls/tool-list.ts';
import { successorOf } from '../../../src/engine/calls/tools.ts';
import { frameLabel, surfaceOf } from '../../../src/engine/model/surface.ts';
import type { Tool } from '../../../src/engine/model/types.ts';
import { CallOutcome } from '../../calls/outcome.tsx';
import { Button } from '../../components/button.tsx';
import { EmptyPage, NoToolsCauses } from '../../components/page-state.tsx';
import { FilterInput, FrameTag, Popover, Section, Toggle } from '../../components/parts.tsx';
import { Split } from '../../components/split.tsx';
import { VirtualList } from '../../components/virtual-list.tsx';
import { ProbeButton } from '../../probe/probe-button.tsx';
import { useStore } from '../../store/store.ts';
import { ToolDetail, ToolLine } from './tool-detail.tsx';
import './tools.css';

const SHOWN_ROWS = 12;

function Costs({ tools }: { tools: readonly Tool[] }): VNode {
  const { selectedToolId, showTool } = useStore();
  const ranked = tools.toSorted((a, b) => tokensOf(b) - tokensOf(a));
  const mostTokens = ranked[0] ? tokensOf(ranked[0]) : 0;
  return (
    <>
      <h2>Tokens for each tool</h2>
      <p class="muted">An agent reads every name, description and input schema on each turn. These are estimates.</p>
      <VirtualList
        label="Tools by tokens"
        items={ranked}
        keyOf={(tool) => `${tool.document.id} ${tool.id}`}
        selected={ranked.find(({ id }) => id === selectedToolId.value)}
        onSelect={({ log }) => showTool(log)}
        attributesOf={({ name }) => ({ 'data-tokens-of': name })}
        maxRows={SHOWN_ROWS}
      >
        {(tool) => (
          <>
            <span class="name ellipsis">{clip(tool.name)}</span>
            <FrameTag document={tool.document} />
            <span class="spacer" />
            <span class="token-share" style={{ width: `${(80 * tokensOf(tool)) / mostTokens}px` }} />
            <span class="figure">{formatNumber(tokensOf(tool))}</span>
          </>
        )}
      </VirtualList>
    </>
  );
}

const TOKENS_HINT = 'An estimate of what the tool list costs an agent on each turn. Press for each tool’s share';

/** The estimated tokens of the whole list. It opens those of each tool, largest first. */
function TokenCosts({ tools }: { tools: readonly Tool[] }): VNode {
  const total = tools.reduce((sum, tool) => sum + tokensOf(tool), 0);
  const text = `~${plural(total, 'token')}`;
  return (
    <>
      <Button text={text} look="plain token-total" title={TOKENS_HINT} data-testid="tokens" popovertarget="tokens" />
      <Popover name="tokens">
        <Costs tools={tools} />
      </Popover>
    </>
  );
}

// What the list of tools leaves out, and why.

const NAMED_FRAMES = 3;

/** In these the browser defines no `modelContext`, so their code has nothing to be rejected by. */
function InsecureFrames(): VNode | null {
  const { open } = useStore().shownModel();
  const frames = [...open].filter(
    ({ top, secure, runtimes, url }) => !top && !secure && runtimes.length === 0 && url.startsWith('http'),
  );
  if (frames.length === 0) return null;
  const names = frames.slice(0, NAMED_FRAMES).map((frame) => clip(frameLabel(frame), 60));
  const rest = frames.length > names.length ? ` and ${frames.length - names.length} more` : '';
  return (
    <p class="notice warning" data-testid="insecure-frames">
      No tools can come from <code>{names.join(', ')}</code>
      {rest}: a frame that is not a secure context has no WebMCP. Serve it over HTTPS, or from localhost.
    </p>
  );
}

/** The tool has gone with its page, and its result would go unseen. */
function CallThatLedHere(): VNode | null {
  const model = useStore().shownModel();
  const { top } = surfaceOf(model);
  const call = top && callsLeadingTo(model, top).findLast(({ nextPage }) => nextPage);
  if (!call) return null;
  return (
    <Section title={`The call of ${clip(call.name, 60)} ended on this page`}>
      <CallOutcome row={call} />
    </Section>
  );
}

function NoTools(): VNode {
  const { filterTimeline, shownModel } = useStore();
  const { runtimes } = surfaceOf(shownModel());
  const rejected = shownModel().made.some(
    (row) => row.kind === 'registration' && row.change === 'rejected' && !row.withdrawn,
  );
  return (
    <EmptyPage title="No tools are registered" state="no-tools">
      <CallThatLedHere />
      <NoToolsCauses />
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
    </EmptyPage>
  );
}

const FILTER_HINT =
  'Searches names, descriptions and tags. Also tool:cart, frame:top, status:failed, and - to exclude.';
const SHOWN_REJECTIONS = 3;

function Coverage({ tools }: { tools: readonly Tool[] }): VNode {
  const { onlyUncalled } = useStore();
  const { called, untriedLevels } = coverageOf(tools);
  const uncalled = tools.length - called;
  const text = `${formatNumber(uncalled)} not called`;
  return (
    <>
      {(uncalled > 0 || onlyUncalled.value) && (
        <Toggle text={text} on={onlyUncalled} title="Show only the tools that nothing has called" />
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
  if (tools.length === 0 && !chosen?.document.open) return <NoTools />;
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
      <VirtualList
        label="Tools"
        items={shown}
        keyOf={(tool) => `${tool.document.id} ${tool.id}`}
        selected={selected}
        onSelect={(tool) => (selectedToolId.value = tool.id)}
        attributesOf={(tool) => ({ 'data-tool': tool.name })}
        empty={<NoMatch total={tools.length} />}
      >
        {(tool) => <ToolLine tool={tool} />}
      </VirtualList>
    </>
  );
  const detail = selected && <ToolDetail tool={selected} isRegistered={tools.includes(selected)} />;
  const pin = (): unknown => (selectedToolId.value = selected?.id);
  return (
    <>
      <InsecureFrames />
      <Split name="tools" rows={tools.length} bars={1} onUse={pin} list={list} detail={detail} />
    </>
  );
}
