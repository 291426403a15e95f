import type { VNode } from 'preact';
import {
  clip,
  firstOf,
  formatDuration,
  formatNumber,
  formatTime,
  megabytes,
  plural,
} from '../../../src/common/text.ts';
import { resultForCaller } from '../../../src/engine/calls/calls.ts';
import { pageStepsOf, pageSummary } from '../../../src/engine/calls/page-change.ts';
import { resultSummary } from '../../../src/engine/calls/results.ts';
import { sequelOf } from '../../../src/engine/calls/story.ts';
import type { BarExtent } from '../../../src/engine/calls/time-axis.ts';
import type { ProbeRow } from '../../../src/engine/log/probe-rows.ts';
import { describeAction } from '../../../src/engine/model/actions.ts';
import type { CallRow, GapRow, HistoryRow, RegistrationRow, Row } from '../../../src/engine/model/types.ts';
import { isFailure } from '../../../src/events/digest.ts';
import { DOCUMENT_ENTRIES, LOG_EVENTS, RING_EVENTS, RING_SIZE } from '../../../src/events/limits.ts';
import { callChecks, RefusalMark, STATUS_LOOKS } from '../../calls/outcome.tsx';
import { CancelCall } from '../../calls/pending-run.tsx';
import { historyLine } from '../../calls/resource-changes.tsx';
import { Origin } from '../../calls/step.tsx';
import { Icon, type IconName } from '../../components/button.tsx';
import { FrameTag, Tag, WarningTag } from '../../components/parts.tsx';
import { CallOverrideTag } from '../../overrides/marks.tsx';
import { useStore } from '../../store/store.ts';
import { FindingTag } from '../resources/history-detail.tsx';
import './timeline.css';

interface RowText {
  icon: IconName;
  tone?: string;
  name: string;
  summary: string;
  /** The caller or the cause. */
  origin?: string;
}

const GAP_REASONS: Record<GapRow['reason'], string> = {
  ring: `With DevTools closed, a page keeps its last ${formatNumber(RING_EVENTS)} events or ${megabytes(RING_SIZE)}. Counts are still exact.`,
  log: `The log keeps its last ${formatNumber(LOG_EVENTS)} events. Counts are still exact.`,
  invalid: 'They were malformed or too large, as the page sent them or as a file held them.',
  entries: `One document can list ${formatNumber(DOCUMENT_ENTRIES)} tools and as many resources.`,
};

function describeCall(row: CallRow): RowText {
  const { icon, tone } = STATUS_LOOKS[row.status];
  const outcome = resultSummary(row.nextPage ? { ...row, output: resultForCaller(row) } : row);
  // What went wrong matters more than what was sent.
  const summary = tone === 'error' ? outcome : [clip(row.input.json, 80), outcome].filter(Boolean).join(' → ');
  return { icon, tone, name: row.name, summary: sequelOf(row) ?? summary, origin: row.caller };
}

function describeRegistration(row: RegistrationRow): RowText {
  const { name, subject, change, error, reason } = row;
  const summary = [`${subject} ${change}`, error?.message ?? reason].filter(Boolean).join(': ');
  if (change === 'rejected') return { icon: 'error', tone: 'error', name: name || '(no name)', summary };
  return { icon: change === 'redefined' ? 'change' : change, name, summary };
}

function describeHistory(row: HistoryRow): RowText {
  const origin = row.cause ? describeAction(row.cause) : 'background';
  const base = { name: row.resource.uri, summary: historyLine(row), origin };
  if (row.kind === 'error') return { ...base, icon: 'error', tone: 'error' };
  return { ...base, icon: row.kind === 'suppressed' ? 'info' : 'change' };
}

export function describeRow(row: Row): RowText {
  switch (row.kind) {
    case 'call':
      return describeCall(row);
    case 'registration':
      return describeRegistration(row);
    case 'access': {
      const { uri, access, caller, error, notified } = row.event;
      const summary = (notified ? 'updated, then ' : '') + (error ? `${access} failed: ${error.message}` : access);
      return { icon: 'read', tone: error && 'error', name: uri, summary, origin: caller };
    }
    case 'navigation':
      return { icon: 'navigation', name: row.url, summary: row.how };
    case 'console':
      return { icon: 'console', name: '', summary: row.line };
    case 'gap': {
      const name = `${plural(row.dropped, 'event')} dropped`;
      return { icon: 'warning', tone: 'warning', name, summary: GAP_REASONS[row.reason] };
    }
    default:
      return describeHistory(row);
  }
}

function InvalidInputTag({ row }: { row: CallRow }): VNode | null {
  useStore();
  const [problem] = callChecks()?.inputProblems(row) ?? [];
  if (!problem) return null;
  return <WarningTag name="input-invalid" text="invalid input" title={clip(`${problem.pointer} ${problem.message}`)} />;
}

function PageSummary({ row }: { row: CallRow }): VNode | null {
  const summary = pageSummary(row);
  if (!summary) return null;
  const steps = pageStepsOf(row).map(
    ({ kind, text }) => `${kind.endsWith('added') ? '+ ' : kind.endsWith('removed') ? '− ' : ''}${clip(text, 80)}`,
  );
  return <Tag text={summary} look="ellipsis page-summary" title={firstOf(steps, 12).join('\n')} />;
}

function Bar({ span: [from, to], tone = '' }: { span: BarExtent; tone: string | undefined }): VNode {
  return (
    <span class="duration-bar" title="When it ran, beside the other calls in view" aria-hidden="true">
      <span class={tone} style={{ marginLeft: `${from * 100}%`, width: `${(to - from) * 100}%` }} />
    </span>
  );
}

export function RowLine({ row, span }: { row: Row; span?: BarExtent }): VNode {
  useStore();
  const { icon, tone, name, summary, origin } = describeRow(row);
  const isCall = row.kind === 'call';
  return (
    <>
      <span class="figure time">{formatTime(row.time)}</span>
      <Icon name={icon} tone={tone ?? 'muted'} />
      {name && <span class={`name ellipsis ${tone === 'error' ? tone : ''}`}>{clip(name)}</span>}
      {isCall && <span class={row.status === 'ok' ? 'unseen' : `tag ${tone}`}>{row.status}</span>}
      {isCall && <RefusalMark row={row} />}
      <FrameTag document={row.document} />
      {isCall && <CallOverrideTag row={row} />}
      {isCall && <InvalidInputTag row={row} />}
      {'findings' in row && row.findings.map((finding) => <FindingTag key={finding.rule} finding={finding} />)}
      <span class="summary ellipsis">{clip(summary)}</span>
      {isCall && <PageSummary row={row} />}
      {isCall && <CancelCall row={row} isInRow />}
      {origin && <Origin text={origin} />}
      {isCall && span && <Bar span={span} tone={tone} />}
      {isCall && <span class="figure duration">{row.duration !== undefined && formatDuration(row.duration)}</span>}
    </>
  );
}

export function ProbeLine({ row: { calls, isOpen } }: { row: ProbeRow }): VNode | null {
  const [first] = calls;
  if (!first) return null;
  const failed = calls.filter(({ status }) => isFailure(status)).length;
  return (
    <>
      <span class="figure time">{formatTime(first.time)}</span>
      <Icon name={isOpen ? 'open' : 'closed'} tone="muted" />
      <span class="name ellipsis">{clip(first.name)}</span>
      <span class="tag">probe</span>
      <FrameTag document={first.document} />
      <span class="summary ellipsis">
        {plural(calls.length, 'call')}
        {failed > 0 && `, ${failed} refused or failed`}
      </span>
    </>
  );
}
