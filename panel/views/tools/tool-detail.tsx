// One tool: its line in the list, and its details.
import { signal } from '@preact/signals';
import type { ComponentProps, VNode } from 'preact';
import { useMemo } from 'preact/hooks';
import { exactTerm } from '../../../src/common/query.ts';
import { clip, formatDuration, formatNumber, plural } from '../../../src/common/text.ts';
import { isPending } from '../../../src/engine/calls/calls.ts';
import { timingOf } from '../../../src/engine/calls/tool-list.ts';
import { isLostAmongTwins } from '../../../src/engine/calls/tools.ts';
import { frameLabel, surfaceOf } from '../../../src/engine/model/surface.ts';
import type { Tool } from '../../../src/engine/model/types.ts';
import { SchemaProblems } from '../../calls/outcome.tsx';
import { Button, CopyButton, Icon } from '../../components/button.tsx';
import { CutNotice, JsonTree } from '../../components/json-tree.tsx';
import { Count, FrameTag, Section, Tabs } from '../../components/parts.tsx';
import { RevealForm, SourceLink } from '../../components/source-link.tsx';
import { VirtualList } from '../../components/virtual-list.tsx';
import { OverrideSign, ToolOverrideTag } from '../../overrides/marks.tsx';
import { ProbeButton } from '../../probe/probe-button.tsx';
import { formKit } from '../../store/drafts.ts';
import { TOOL_TABS } from '../../store/navigation.ts';
import { onDemand } from '../../store/on-demand.ts';
import { useStore, viewState } from '../../store/store.ts';
import { ToolFindings, ToolMark } from '../audit/marks.tsx';
import { RowLine } from '../timeline/row-line.tsx';
import { RunPane } from './run-pane.tsx';

type CallsLinkProps = { tool: Tool; onlyFailed?: boolean } & ComponentProps<typeof Button>;

/** Shows one tool's calls in the Timeline, without those of a namesake in another frame. */
function CallsLink({ tool, onlyFailed, ...button }: CallsLinkProps): VNode {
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
  const { failed } = tool.log;
  if (failed === 0) return null;
  const title = `Show ${plural(failed, 'failed call')}`;
  const text = [<Icon name="error" />, ' ', <span data-testid="failed">{formatNumber(failed)}</span>];
  return <CallsLink tool={tool} onlyFailed text={text} look="counter error" tabIndex={-1} title={title} />;
}

function CallCounter({ tool }: { tool: Tool }): VNode {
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

function SafetyTag({ tool }: { tool: Tool }): VNode {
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

/** By document and tool: what withdraws the break. */
const useBreaks = viewState(() => signal<ReadonlyMap<string, AbortController>>(new Map()));

function meaningFor({ form, late }: Tool): string {
  if (late) return 'This tool was registered before WebMCP Lens could see it, so its handler is not known';
  return `Pause in Sources, in this ${form ? 'form’s submit listener' : 'tool’s handler'}, whoever calls it`;
}

function BreakButton({ tool }: { tool: Tool }): VNode {
  const { notice, platform, session } = useStore();
  const breaks = useBreaks();
  const key = `${tool.document.id} ${tool.id}`;

  async function awaitCall(controller: AbortController): Promise<void> {
    const since = session.model.toolLogs.get(tool.id)?.rows.at(-1)?.id ?? 0;
    const isOver = (): boolean => {
      const call = session.model.toolLogs.get(tool.id)?.rows.at(-1);
      // A form's listener runs only when the call's wait is over.
      const isUsed = call !== undefined && call.id > since && !(tool.form && isPending(call));
      return isUsed || !session.model.documents.get(tool.document.id)?.open;
    };
    if (!(await platform.breakOnNextCall(tool, true))) {
      notice.value = { isError: true, text: 'No break was set: DevTools could not reach the tool in its frame.' };
      return;
    }
    // The button reads as pressed only from now, when a call would really pause.
    breaks.value = new Map(breaks.value).set(key, controller);
    await session.until(isOver, controller.signal).catch(() => {});
    breaks.value = new Map([...breaks.value].filter(([other]) => other !== key));
    await platform.breakOnNextCall(tool, false);
  }

  const set = breaks.value.get(key);
  return (
    <Button
      text="Break on next call"
      look="chip"
      title={meaningFor(tool)}
      disabled={tool.late}
      aria-pressed={set !== undefined}
      onClick={() => (set ? set.abort() : void awaitCall(new AbortController()))}
    />
  );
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
  const { showRow } = useStore();
  const { log } = tool;
  if (log.calls === 0) return <p class="muted">Nothing has called this tool yet. Try it in the Run tab.</p>;
  const timing = timingOf(log);
  return (
    <>
      <div class="cluster">
        <CallsLink tool={tool} text={plural(log.calls, 'call')} />
        {log.failed > 0 && <CallsLink tool={tool} onlyFailed text={`${formatNumber(log.failed)} failed`} />}
        {timing && (
          <span class="figure" data-testid="timing">
            median {formatDuration(timing.median)} · slowest {formatDuration(timing.slowest)}
          </span>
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

const DESCRIPTION_LENGTH = 2000;

const overridePane = onDemand(async () => (await import('../../overrides/override-pane.tsx')).OverridePane);

const PANES = { Run: () => RunPane, Schema: () => SchemaPane, Calls: () => CallsPane, Override: overridePane };

export function ToolDetail({ tool, isRegistered }: { tool: Tool; isRegistered: boolean }): VNode {
  const { isLive, shownModel, toolTab } = useStore();
  const Pane = PANES[toolTab.value]();
  const choose = (name: keyof typeof PANES): unknown => (toolTab.value = name);
  const badges = { Calls: <Count value={tool.log.calls} />, Override: <OverrideSign tool={tool} /> };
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
      <div class="cluster tool-tabs">
        <Tabs label="About this tool" names={TOOL_TABS} current={toolTab.value} onChoose={choose} badges={badges} />
        {isRegistered && <ProbeButton tool={tool} />}
        {isRegistered && isLive.value && <BreakButton tool={tool} />}
      </div>
      {Pane && <Pane key={tool.id} tool={tool} isRegistered={isRegistered} />}
      <ToolFindings tool={tool} />
    </div>
  );
}
