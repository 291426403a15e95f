import type { VNode } from 'preact';
import { formatNumber, plural } from '../../../src/common/format.ts';
import { clip } from '../../../src/common/text.ts';
import { tokensOf } from '../../../src/engine/calls/tool-list.ts';
import type { Tool } from '../../../src/engine/model/types.ts';
import { Button } from '../../components/button.tsx';
import { FrameTag, Popover } from '../../components/parts.tsx';
import { ROW_HEIGHT, VirtualList } from '../../components/virtual-list.tsx';
import { useStore } from '../../store/store.ts';

const SHOWN_ROWS = 12;

function Costs({ tools }: { tools: readonly Tool[] }): VNode {
  const { selectedToolId, showTool } = useStore();
  const ranked = tools.toSorted((a, b) => tokensOf(b) - tokensOf(a));
  const mostTokens = ranked[0] ? tokensOf(ranked[0]) : 0;
  return (
    <>
      <h2>Tokens for each tool</h2>
      <p class="muted">An agent reads every name, description and input schema on each turn. These are estimates.</p>
      <div class="token-list" style={{ height: `${Math.min(ranked.length, SHOWN_ROWS) * ROW_HEIGHT}px` }}>
        <VirtualList
          label="Tools by tokens"
          items={ranked}
          keyOf={(tool) => `${tool.document.id} ${tool.id}`}
          selected={ranked.find(({ id }) => id === selectedToolId.value)}
          onSelect={({ log }) => showTool(log)}
          attributesOf={({ name }) => ({ 'data-tokens-of': name })}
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
      </div>
    </>
  );
}

/** The estimated tokens of the whole list. It opens those of each tool, largest first. */
export function TokenCosts({ tools }: { tools: readonly Tool[] }): VNode {
  const total = tools.reduce((sum, tool) => sum + tokensOf(tool), 0);
  return (
    <>
      <Button
        text={`~${plural(total, 'token')}`}
        look="plain token-total"
        title="An estimate of what the tool list costs an agent on each turn. Press for each tool’s share"
        data-testid="tokens"
        popovertarget="token-costs"
      />
      <Popover name="token-costs">
        <Costs tools={tools} />
      </Popover>
    </>
  );
}
