import type { VNode } from 'preact';
import { useMemo } from 'preact/hooks';
import { frameLabel } from '../../../src/model/surface.ts';
import { timingOf } from '../../../src/model/tool-stats.ts';
import type { Tool } from '../../../src/model/types.ts';
import { SchemaProblems } from '../../calls/checks.tsx';
import { CopyButton } from '../../components/copy-button.tsx';
import { clip, formatDuration, formatNumber, plural } from '../../components/format.ts';
import { CutNotice, JsonTree } from '../../components/json-tree.tsx';
import { Section } from '../../components/parts.tsx';
import { SourceLink } from '../../components/source-link.tsx';
import { Count, Tabs } from '../../components/tabs.tsx';
import { VirtualList } from '../../components/virtual-list.tsx';
import { revealForm } from '../../session/reveal-form.ts';
import { isLive } from '../../store/log.ts';
import { showRow } from '../../store/navigation.ts';
import { ToolFindings } from '../audit/marks.tsx';
import { RowLine } from '../timeline/row-line.tsx';
import { formKit, TOOL_TABS, toolTab } from './drafts.ts';
import { RunPane } from './run-pane.tsx';
import { showCalls } from './tool-counters.tsx';

const DESCRIPTION_LENGTH = 2000;

export function SafetyTag({ tool }: { tool: Tool }): VNode {
  return <span class={`tag ${tool.safety === 'destructive' ? 'warning' : ''}`}>{tool.safety}</span>;
}

function Member({ name, value }: { name: string; value: unknown }): VNode {
  const problems = useMemo(
    () => (name.endsWith('Schema') && value !== undefined ? formKit()?.schemaProblems(value) : undefined),
    [value, formKit()],
  );
  const aside = value !== undefined && <CopyButton text={() => JSON.stringify(value, null, 2)} />;
  return (
    <Section title={name} aside={aside}>
      <SchemaProblems title="This schema has faults" problems={problems} />
      {value === undefined ? <p class="muted">None.</p> : <JsonTree value={value} label={name} />}
    </Section>
  );
}

function SchemaPane({ tool }: { tool: Tool }): VNode {
  return (
    <div class="stack schema-pane">
      <CutNotice snapshot={tool.definition} />
      <Member name="inputSchema" value={tool.inputSchema} />
      {tool.outputSchema !== undefined && <Member name="outputSchema" value={tool.outputSchema} />}
      <Member name="annotations" value={Object.keys(tool.annotations).length > 0 ? tool.annotations : undefined} />
    </div>
  );
}

function CallsPane({ tool }: { tool: Tool }): VNode {
  const { log } = tool;
  if (log.calls === 0) return <p class="muted">Nothing has called this tool yet. Try it in the Run tab.</p>;
  return (
    <>
      <div class="cluster">
        <button type="button" class="link" onClick={() => showCalls(tool, false)}>
          {plural(log.calls, 'call')}
        </button>
        {log.failed > 0 && (
          <button type="button" class="link" onClick={() => showCalls(tool, true)}>
            {formatNumber(log.failed)} failed
          </button>
        )}
      </div>
      <VirtualList
        label="Calls"
        items={log.rows}
        keyOf={(row) => row.ordinal}
        selected={undefined}
        onSelect={showRow}
        maxRows={15}
        follow
      >
        {(row) => <RowLine row={row} />}
      </VirtualList>
    </>
  );
}

const PANES = { Run: RunPane, Schema: SchemaPane, Calls: CallsPane };

export function ToolDetail({ tool, isRegistered }: { tool: Tool; isRegistered: boolean }): VNode {
  const Pane = PANES[toolTab.value];
  const timing = timingOf(tool.log);
  return (
    <div class="stack">
      <div class="cluster">
        <h2>{clip(tool.name)}</h2>
        {tool.title && <span class="muted">{clip(tool.title)}</span>}
        <SafetyTag tool={tool} />
        {!tool.document.top && <span class="tag ellipsis">{clip(frameLabel(tool.document), 60)}</span>}
        {tool.ref.slot && <span class="tag">navigator.modelContext</span>}
        {tool.source && <SourceLink source={tool.source} />}
        {tool.form && isRegistered && isLive.value && (
          <button type="button" class="link source" onClick={() => void revealForm(tool)}>
            Reveal the form in Elements
          </button>
        )}
        {timing && (
          <span class="figure" data-testid="timing">
            median {formatDuration(timing.median)} · slowest {formatDuration(timing.slowest)}
          </span>
        )}
      </div>
      {!isRegistered && <p class="notice warning">This tool is no longer registered.</p>}
      <p class={tool.description ? 'description' : 'muted'}>
        {clip(tool.description, DESCRIPTION_LENGTH) || 'No description.'}
      </p>
      <Tabs
        label="About this tool"
        names={TOOL_TABS}
        current={toolTab.value}
        onChoose={(name) => (toolTab.value = name)}
        badgeOf={(name) => name === 'Calls' && <Count value={tool.log.calls} />}
      />
      <Pane key={tool.id} tool={tool} />
      <ToolFindings tool={tool} />
    </div>
  );
}
