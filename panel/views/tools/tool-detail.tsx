import type { VNode } from 'preact';
import { clip } from '../../../src/common/text.ts';
import { isLostAmongTwins } from '../../../src/engine/calls/successor.ts';
import type { Tool } from '../../../src/engine/model/types.ts';
import { Count, FrameTag, Tabs } from '../../components/parts.tsx';
import { RevealForm, SourceLink } from '../../components/source-link.tsx';
import { overrideKit, OverrideSign, ToolOverrideTag } from '../../overrides/marks.tsx';
import { TOOL_TABS } from '../../store/navigation.ts';
import { useStore } from '../../store/store.ts';
import { ToolFindings } from '../audit/marks.tsx';
import { BreakButton } from './break-button.tsx';
import { CallsPane } from './calls-pane.tsx';
import { RunPane } from './run-pane.tsx';
import { SchemaPane } from './schema-pane.tsx';

const DESCRIPTION_LENGTH = 2000;

export function SafetyTag({ tool }: { tool: Tool }): VNode {
  return <span class={`tag ${tool.safety === 'destructive' ? 'warning' : ''}`}>{tool.safety}</span>;
}

function OverridePane({ tool }: { tool: Tool }): VNode | null {
  useStore();
  const kit = overrideKit();
  return kit ? <kit.OverridePane tool={tool} /> : null;
}

const PANES = { Run: RunPane, Schema: SchemaPane, Calls: CallsPane, Override: OverridePane };

export function ToolDetail({ tool, isRegistered }: { tool: Tool; isRegistered: boolean }): VNode {
  const { isLive, shownModel, toolTab } = useStore();
  const Pane = PANES[toolTab.value];
  return (
    <div class="stack">
      <div class="cluster">
        <h2>{clip(tool.name)}</h2>
        {tool.title && <span class="muted">{clip(tool.title)}</span>}
        <SafetyTag tool={tool} />
        <ToolOverrideTag tool={tool} />
        <FrameTag document={tool.document} />
        {tool.ref.slot && <span class="tag">navigator.modelContext</span>}
        {tool.source && <SourceLink source={tool.source} />}
        {tool.form && isRegistered && <RevealForm form={tool} />}
        {isRegistered && isLive.value && <BreakButton tool={tool} />}
      </div>
      {!isRegistered && (
        <p class="notice warning">
          {isLostAmongTwins(shownModel(), tool)
            ? 'Its frame has gone, and several frames have that address. Choose one in the list.'
            : 'This tool is no longer registered.'}
        </p>
      )}
      <p class={tool.description ? 'description' : 'muted'}>
        {clip(tool.description, DESCRIPTION_LENGTH) || 'No description.'}
      </p>
      {tool.exposedTo && (
        <p class="muted" data-testid="exposed-to">
          Also exposed to <code>{clip(tool.exposedTo.join(', '), DESCRIPTION_LENGTH)}</code>
        </p>
      )}
      <Tabs
        label="About this tool"
        names={TOOL_TABS}
        current={toolTab.value}
        onChoose={(name) => (toolTab.value = name)}
        badgeOf={(name) =>
          name === 'Calls' ? <Count value={tool.log.calls} /> : name === 'Override' && <OverrideSign tool={tool} />
        }
      />
      <Pane key={tool.id} tool={tool} isRegistered={isRegistered} />
      <ToolFindings tool={tool} />
    </div>
  );
}
