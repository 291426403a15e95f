import { useComputed } from '@preact/signals';
import type { VNode } from 'preact';
import { maskCredentials } from '../../../src/common/credentials.ts';
import { clip, plural } from '../../../src/common/text.ts';
import { matchingFindings } from '../../../src/engine/audit/filter.ts';
import { RULES } from '../../../src/engine/audit/rules.ts';
import type { Finding } from '../../../src/engine/audit/types.ts';
import { surfaceOf } from '../../../src/engine/model/surface.ts';
import { findingItem } from '../../../src/engine/report/items.ts';
import { knownCredentials } from '../../../src/engine/report/known-credentials.ts';
import { auditMarkdown } from '../../../src/engine/report/markdown.ts';
import { countSeverities } from '../../../src/engine/report/report.ts';
import { Button, CloseButton, CopyButton, Icon, useFilePicker } from '../../components/button.tsx';
import { EmptyPage } from '../../components/page-state.tsx';
import { Count, EmptyState, FilterInput, FrameName } from '../../components/parts.tsx';
import { Split } from '../../components/split.tsx';
import { VirtualList } from '../../components/virtual-list.tsx';
import { useStore } from '../../store/store.ts';
import { FindingDetail } from './finding-detail.tsx';
import { Repeats, SeverityIcon } from './marks.tsx';
import './audit.css';

/** Says what the page is being compared with. */
function BaselineBar(): VNode | null {
  const { baseline, comparison } = useStore();
  if (!baseline.value) return null;
  const { page, findings = [] } = comparison.value ?? {};
  const changes = findings.reduce((sum, { count }) => sum + count, 0);
  const changed = changes > 0 ? plural(changes, 'change') : 'No change';
  const verdict = page === undefined ? 'This page is not' : [changed, ' since ', <code>{clip(page, 60)}</code>];
  return (
    <div class="bar baseline-bar" data-testid="baseline">
      <span class="muted spacer ellipsis" role="status">
        {verdict} in {baseline.value.name}
      </span>
      <CloseButton label="Stop comparing" onClick={() => (baseline.value = undefined)} />
    </div>
  );
}

const COMPARE = 'Compare the tools and resources with a baseline’s file or a recording';
const FILTER_HINT = 'Words, a rule, a severity, "specification" or "advice". A leading - excludes.';

const NOTHING = 'Each tool and resource is checked as soon as the page registers it, and each call as it ends.';
const LIST = new Intl.ListFormat('en-GB');

function NoFindings(): VNode {
  const { allFindings, auditState, findings, shownModel } = useStore();
  const model = shownModel();
  const { tools, resources } = surfaceOf(model);
  const { isComplete } = auditState.value;
  if (findings.value.length > 0) {
    return <p class="empty">No finding matches the filter, out of {plural(findings.value.length, 'finding')}.</p>;
  }
  if (!isComplete) return <EmptyState title="Checking…" state="checking" />;
  if (allFindings.value.length > 0) {
    return <EmptyState title="Only muted findings" text="Unmute a rule below to see what it found." state="muted" />;
  }
  const counts = {
    tool: tools.length,
    resource: resources.length,
    call: model.totals.calls,
    message: model.messages.length,
  };
  const checked = Object.entries(counts).flatMap(([noun, count]) => (count > 0 ? [plural(count, noun)] : []));
  if (checked.length === 0) return <EmptyPage title="Nothing to audit yet" text={NOTHING} state="nothing" />;
  const uncalled = tools.filter(({ log }) => log.calls === 0).length;
  const text = `${RULES.length} rules found nothing wrong with ${LIST.format(checked)}.`;
  return (
    <EmptyState title="No findings" text={text} state="all-clear">
      {uncalled > 0 && <p>Many faults show only in use. Not called yet: {plural(uncalled, 'tool')}.</p>}
    </EmptyState>
  );
}

function FindingLine({ finding }: { finding: Finding }): VNode {
  const { rule, subject, occurrences, isPast, isStanding } = finding;
  const [first] = occurrences;
  return (
    <>
      <SeverityIcon finding={finding} />
      <span class="finding-subject ellipsis">{clip(subject.name) || '(no name)'}</span>
      <span class="ellipsis">{rule.title}</span>
      <span class="summary ellipsis">{clip([first?.text, first?.pointer].join(' '))}</span>
      <Repeats count={finding.count} />
      {subject.frame && <FrameName label={subject.frame} />}
      {isPast && <span class="tag">earlier page</span>}
      {isStanding && <span class="tag">still holds</span>}
      {rule.basis === 'specification' && <span class="tag">spec</span>}
    </>
  );
}

/** Always in sight while any rule is muted, so that a quiet audit is never mistaken for a clean one. */
function MutedRules(): VNode | null {
  const { allFindings, setMuted, settings } = useStore();
  const { mutedRules } = settings.value;
  if (mutedRules.length === 0) return null;
  return (
    <div class="bar muted-rules" role="group" aria-label="Muted rules">
      <span class="muted">Muted</span>
      {mutedRules.map((id) => (
        <button key={id} type="button" class="chip" title="Unmute this rule" onClick={() => setMuted(id, false)}>
          <span class="unseen">Unmute </span>
          {id} <Count value={allFindings.value.filter(({ rule }) => rule.id === id).length} tone="muted" />{' '}
          <Icon name="close" />
        </button>
      ))}
    </div>
  );
}

export function AuditView(): VNode {
  const { auditState, baseline, compareWith, findingQuery, findings, selectedFindingKey } = useStore();
  const { recording, settings, shownLog, shownModel } = useStore();
  const [picker, pick] = useFilePicker(compareWith, 'baseline-file');
  const items = useComputed(() => matchingFindings(findings.value, findingQuery.value)).value;
  const report = (): string => {
    const { top, runtimes } = surfaceOf(shownModel());
    return auditMarkdown(maskCredentials(items.map(findingItem), knownCredentials(shownLog())), {
      url: top?.url,
      runtimes,
      mutedRules: settings.value.mutedRules,
      filter: findingQuery.value.trim(),
    });
  };
  const { isComplete, fault } = auditState.value;
  const selected = items.find(({ key }) => key === selectedFindingKey.value) ?? items[0];
  const list = (
    <>
      <div class="bar">
        <FilterInput query={findingQuery} hint={FILTER_HINT} />
        <span class="figure" data-testid="audit-summary">
          {items.length > 0 && countSeverities(items.map(({ rule }) => rule.severity))}
          {items.length > 0 && !isComplete && ', checking…'}
        </span>
        <span class="spacer" />
        {picker}
        <Button text="Compare…" look="plain" title={COMPARE} disabled={recording.value?.header.shared} onClick={pick} />
        <CopyButton text={report} label="Copy report" />
      </div>
      <BaselineBar />
      {fault && <p class="banner">The audit stopped on a fault of its own, so this list is incomplete. {fault}</p>}
      <VirtualList
        label="Findings"
        items={items}
        keyOf={({ key }) => key}
        selected={selected}
        onSelect={({ key }) => (selectedFindingKey.value = key)}
        attributesOf={({ rule, isPast }) => ({
          'data-finding': rule.id,
          'data-severity': rule.severity,
          'data-past': isPast || undefined,
        })}
        empty={!fault && <NoFindings />}
      >
        {(finding) => <FindingLine finding={finding} />}
      </VirtualList>
    </>
  );
  const detail = selected && <FindingDetail key={selected.rule.id} finding={selected} />;
  const bars = baseline.value ? 2 : 1;
  const pin = (): unknown => (selectedFindingKey.value = selected?.key);
  return (
    <>
      <Split name="audit" rows={findings.value.length} bars={bars} onUse={pin} list={list} detail={detail} />
      <MutedRules />
    </>
  );
}
