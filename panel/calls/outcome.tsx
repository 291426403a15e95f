import type { ComponentChildren, VNode } from 'preact';
import { useEffect, useMemo, useState } from 'preact/hooks';
import { isRecord } from '../../src/common/json.ts';
import { clip, firstOf, formatDuration, formatSize, headlineOf, plural } from '../../src/common/text.ts';
import { isPending, resultForCaller } from '../../src/engine/calls/calls.ts';
import { deliveredText, type Delivery, lossesOf, wasRefused } from '../../src/engine/calls/results.ts';
import { estimateTokens } from '../../src/engine/calls/tool-list.ts';
import { reveal } from '../../src/engine/model/snapshots.ts';
import type { CallRow, CallStatus } from '../../src/engine/model/types.ts';
import type { Problem } from '../../src/engine/schema/explain.ts';
import type { Snapshot } from '../../src/events/values.ts';
import { CopyButton, Icon, type IconName } from '../components/button.tsx';
import { CutNotice, JsonTree, SnapshotView } from '../components/json-tree.tsx';
import { ContentBlocks, TextContent } from '../components/mcp-content.tsx';
import { Disclosure, LongText, ProblemList, Section, WarningTag } from '../components/parts.tsx';
import { ErrorView } from '../components/source-link.tsx';
import { CallOverrideNote } from '../overrides/marks.tsx';
import { onDemand } from '../store/on-demand.ts';
import { useStore } from '../store/store.ts';
import { CancelCall } from './pending-run.tsx';

export const STATUS_LOOKS: Record<CallStatus, { icon: IconName; tone: string; meaning: string }> = {
  running: { icon: 'running', tone: 'muted', meaning: 'Started, not settled' },
  waiting: {
    icon: 'waiting',
    tone: 'warning',
    meaning: 'The form is filled in, and waits for the person to submit it',
  },
  ok: { icon: 'ok', tone: 'ok', meaning: 'Returned normally' },
  'tool-error': { icon: 'error', tone: 'error', meaning: 'Returned a result with isError: true' },
  threw: { icon: 'error', tone: 'error', meaning: 'Threw, rejected, or could not be delivered' },
  cancelled: { icon: 'stopped', tone: 'muted', meaning: 'The caller aborted it' },
  interrupted: { icon: 'stopped', tone: 'warning', meaning: 'Its document went away first' },
};

export function CallStatusLabel({ status }: { status: CallStatus }): VNode {
  const { icon, tone, meaning } = STATUS_LOOKS[status];
  return (
    <b class={tone} title={meaning} data-outcome={status}>
      <Icon name={icon} /> {status}
    </b>
  );
}

export function RefusalMark({ row }: { row: CallRow }): VNode | null {
  if (!wasRefused(row)) return null;
  return <WarningTag name="refused" title="It returned normally, but its result reads as a refusal" />;
}

/** The schema validator is large, so it loads when the first call is shown. */
export const callChecks = onDemand(() => import('../../src/engine/calls/checks.ts'));

export function SchemaProblems({ title, problems }: { title: string; problems?: Problem[] }): VNode {
  return (
    <ProblemList class="notice warning" problems={problems}>
      <b>{title}</b>
    </ProblemList>
  );
}

const SHOWN_LOSSES = 5;
const TICK_MS = 100;

function Elapsed({ since }: { since: number }): VNode {
  const [now, setNow] = useState(Date.now());
  useEffect(() => {
    const timer = setInterval(() => setNow(Date.now()), TICK_MS);
    return () => clearInterval(timer);
  }, []);
  return <span class="muted">{(Math.max(now - since, 0) / 1000).toFixed(1)} s</span>;
}

/** MCP asks a tool to repeat its structured content as text, which is no reason to draw it twice. */
function isRepeatedInText(content: unknown[], structuredContent: unknown): boolean {
  const json = JSON.stringify(structuredContent);
  return content.some((block) => isRecord(block) && block['text'] === json);
}

function McpResult({ result, content }: { result: Record<string, unknown>; content: unknown[] }): VNode {
  const { structuredContent } = result;
  const others = Object.entries(result).filter(([key]) => !['content', 'structuredContent', 'isError'].includes(key));
  return (
    <>
      <ContentBlocks blocks={content} />
      {structuredContent !== undefined &&
        (isRepeatedInText(content, structuredContent) ? (
          <p class="muted">structuredContent is the same as this JSON.</p>
        ) : (
          <div>
            <span class="figure">structuredContent</span>
            <JsonTree value={structuredContent} label="structuredContent" />
          </div>
        ))}
      {others.length > 0 && <JsonTree value={Object.fromEntries(others)} label="Other members of the result" />}
    </>
  );
}

function drawOutput(output: Snapshot): VNode {
  const value = reveal(output);
  if (typeof value === 'string') return <TextContent text={value} />;
  if (isRecord(value) && Array.isArray(value['content']))
    return <McpResult result={value} content={value['content']} />;
  return <JsonTree value={value} label="Result" />;
}

function AgentView({ row, delivery }: { row: CallRow; delivery: Delivery | undefined }): VNode | null {
  const failure = row.status === 'threw' ? row.delivered?.error : undefined;
  // A runtime may turn a throw into a result of its own making.
  const text = failure ? headlineOf(failure) : (delivery?.text ?? row.delivered?.value?.json);
  if (text === undefined) return null;
  return (
    <Disclosure title="As the agent sees it">
      <div class="notice stack" data-testid="delivered">
        <LongText text={text} />
        {row.caller === 'agent' && (
          <p class="muted">Worked out from the result: the browser does not show this text.</p>
        )}
      </div>
    </Disclosure>
  );
}

function explain(row: CallRow): string | undefined {
  const { status, abortable, outlived, override } = row;
  if (row.nextPage && row.caller === 'agent')
    return 'The page was left, so the browser answered with the next page’s JSON-LD.';
  if (row.replaced) return 'A later call of this form replaced it. The browser never answers this call’s caller.';
  if (override && status !== 'interrupted' && outlived === undefined) return undefined;
  if (status === 'waiting' || status === 'interrupted') return `${STATUS_LOOKS[status].meaning}.`;
  if (status !== 'cancelled') return undefined;
  if (outlived !== undefined) {
    return `The tool carried on, and ${row.lateError ? 'threw' : 'returned'} ${formatDuration(outlived)} after the abort.`;
  }
  return abortable
    ? undefined
    : 'The caller stopped waiting. This runtime gives the tool no signal, so it may carry on.';
}

interface Props {
  row: CallRow;
  /** At the end of the status line. */
  aside?: ComponentChildren;
  /** Between the status line and the result. */
  children?: ComponentChildren;
}

/** How a call ended, or that it has not. */
export function CallOutcome({ row, aside, children }: Props): VNode {
  const { recording } = useStore();
  const [output, error] = [resultForCaller(row), row.error ?? row.lateError];
  const delivery = useMemo(() => deliveredText(row), [row, row.revision, output?.dropped]);
  const tokens = useMemo(() => delivery && estimateTokens(delivery.text, delivery.size), [delivery]);
  const drawnOutput = useMemo(() => output && drawOutput(output), [output, output?.dropped]);
  const explanation = explain(row);
  const losses = lossesOf(row).map(({ label, path }) => clip(path ? `${label} at ${path}` : label, 120));
  const lost = firstOf(losses, SHOWN_LOSSES).join(', ');
  return (
    <div class="stack outcome" data-testid="result">
      <div class="cluster">
        <span role="status">
          <CallStatusLabel status={row.status} />
        </span>
        <RefusalMark row={row} />
        {isPending(row) && !recording.value && <Elapsed since={row.time} />}
        {row.duration !== undefined && <span class="muted">{formatDuration(row.duration)}</span>}
        {delivery && (
          <span class="muted" title="The token count is an estimate">
            {formatSize(delivery.size)} · ~{plural(tokens ?? 0, 'token')}
          </span>
        )}
        <span class="spacer" />
        <CancelCall row={row} />
        {aside}
        {output && !output.dropped && <CopyButton label="Copy output" text={() => output.json} />}
      </div>
      {explanation && <p class="muted">{explanation}</p>}
      <CallOverrideNote row={row} />
      {children}
      {children && (output ?? error ?? row.nextPage) && <Section title="Result" look="result-title" />}
      {error && <ErrorView error={error} />}
      {output && <CutNotice snapshot={output} />}
      {drawnOutput}
      {row.nextPage && row.nextPage !== output && (
        <div>
          <p class="muted">The browser’s agent gets the next page’s JSON-LD instead:</p>
          <SnapshotView snapshot={row.nextPage} label="The next page’s JSON-LD" />
        </div>
      )}
      <SchemaProblems title="The result breaks outputSchema" problems={callChecks()?.outputProblems(row)} />
      <SchemaProblems title="Not everything was checked" problems={callChecks()?.uncheckedParts(row)} />
      {lost && <p class="notice warning">Serialising lost something: the agent does not get {lost}.</p>}
      <AgentView row={row} delivery={delivery} />
    </div>
  );
}
