import type { VNode } from 'preact';
import { framesOf, ownFrameOf, type Source } from '../../../src/common/stack.ts';
import { clip, formatNumber, formatTime } from '../../../src/common/text.ts';
import type { Finding, Occurrence, Subject } from '../../../src/engine/audit/types.ts';
import { inputToRepeat } from '../../../src/engine/calls/calls.ts';
import { isWhole } from '../../../src/engine/model/snapshots.ts';
import type { ReplayStep } from '../../../src/engine/replay/steps.ts';
import { fixesOf } from '../../../src/engine/report/items.ts';
import { Button } from '../../components/button.tsx';
import { Section, Tag } from '../../components/parts.tsx';
import { RevealForm, SourceLink } from '../../components/source-link.tsx';
import { BugReportButton } from '../../recording/import-export.tsx';
import { replayKit } from '../../replay/selection-bar.tsx';
import { useStore } from '../../store/store.ts';
import { SeverityIcon } from './marks.tsx';

const SHOWN_LENGTH = 600;

/** The smallest input known to raise a finding, to run again or to keep as a test that fails until it is mended. */
function FindingInput({ finding: { call, rule } }: { finding: Finding }): VNode | null {
  const { editAndRun, runnable, shownLog } = useStore();
  if (!call || !isWhole(call.input)) return null;
  const kit = replayKit();
  const tool = runnable(call);
  const steps = (): ReplayStep[] =>
    kit?.replaySteps(shownLog(), [call]).map((step) => ({ ...step, without: rule.id })) ?? [];
  return (
    <Section title="Smallest input">
      <code class="finding-input" data-testid="finding-input">
        {clip(inputToRepeat(call), SHOWN_LENGTH)}
      </code>
      <div class="cluster">
        <Button
          text="Open in the form"
          disabled={!tool}
          title={tool ? undefined : 'The live page does not have this tool'}
          onClick={() => tool && void editAndRun(tool, call)}
        />
        {kit && <kit.CopyTest calls={1} steps={steps} choices={{}} />}
      </div>
    </Section>
  );
}

const BASIS_MEANINGS = {
  specification: 'WebMCP, MCP or JSON Schema requires this',
  advice: 'Allowed, but agents do worse for it',
};

function SubjectLink({ subject, isAboutSchema }: { subject: Subject; isAboutSchema: boolean }): VNode {
  const { showResource, showTool, shownModel } = useStore();
  const { toolLogs, resourceLogs } = shownModel();
  const tool = subject.kind === 'tool' ? toolLogs.get(subject.id) : undefined;
  const resource = subject.kind === 'resource' ? resourceLogs.get(subject.id) : undefined;
  if (!tool?.latest && !resource?.latest) return <span>{clip(subject.name, 130) || '(no name)'}</span>;
  const show = (): void => {
    if (resource) showResource(resource);
    if (tool) showTool(tool, isAboutSchema ? 'Schema' : undefined);
  };
  return <Button text={clip(subject.name, 130)} look="link" title={`Show the ${subject.kind}`} onClick={show} />;
}

function EvidenceItem({ occurrence, hasSource }: { occurrence: Occurrence; hasSource: boolean }): VNode {
  const { showMessage, showRow } = useStore();
  const { text, pointer, time, row, form, message, source } = occurrence;
  const show = message ? () => showMessage(message) : row && (() => showRow(row));
  const noun = row ? (['call', 'registration', 'change'].find((kind) => kind === row.kind) ?? 'event') : 'message';
  return (
    <li>
      <p>{clip(text, 1000)}</p>
      <div class="cluster">
        {pointer && <code class="muted">{clip(pointer)}</code>}
        {show && time !== undefined && (
          <Button text={`Show the ${noun} at ${formatTime(time)}`} look="link" onClick={show} />
        )}
        {form && <RevealForm form={form} />}
        {hasSource && source && <SourceLink source={source} />}
      </div>
    </li>
  );
}

/** Calls through one helper share their top frame, and differ below it. */
function stackKeyOf(source: Source | undefined): string | undefined {
  return source && [ownFrameOf(source), ...framesOf(source)].map(({ url, line }) => `${url}:${line}`).join(' ');
}

export function FindingDetail({ finding }: { finding: Finding }): VNode {
  const { setMuted } = useStore();
  const { rule, subject, count, occurrences, isPast, isStanding } = finding;
  const source = occurrences[0]?.source;
  const isElsewhere = (other: Occurrence): boolean => stackKeyOf(other.source) !== stackKeyOf(source);
  const isAboutSchema = occurrences.some(({ pointer }) => /^\/(\w+Schema|annotations)/.test(pointer ?? ''));
  const share = count > occurrences.length ? `${occurrences.length} of ${formatNumber(count)}` : count > 1 && count;
  return (
    <div class="stack">
      <div class="finding-line">
        <SeverityIcon finding={finding} />
        <h2>{rule.title}</h2>
        <span class="spacer" />
        <Button
          text="Mute rule"
          look="plain"
          title={`Hide every ${rule.id} finding, on every site`}
          onClick={() => setMuted(rule.id, true)}
        />
      </div>
      <div class="cluster">
        <SubjectLink subject={subject} isAboutSchema={isAboutSchema} />
        {subject.frame && <span class="tag ellipsis">{clip(subject.frame, 60)}</span>}
        {source && <SourceLink source={source} />}
        <code class="muted">{rule.id}</code>
        <Tag text={rule.basis} title={BASIS_MEANINGS[rule.basis]} />
      </div>
      <p>{rule.reason}</p>
      {fixesOf(finding).map((fix) => (
        <p key={fix} class="notice">
          <strong>Fix:</strong> {fix}
        </p>
      ))}
      {isPast && <p class="muted">Last seen on an earlier page. If you have fixed it since, Clear forgets it.</p>}
      {isStanding && <p class="muted">Clear kept this finding because it still holds.</p>}
      <div class="cluster">
        <BugReportButton subject={{ finding }} />
      </div>
      <FindingInput finding={finding} />
      <Section title="Evidence" aside={share && <span class="figure">{share}</span>}>
        <ul class="stack evidence">
          {occurrences.map((occurrence, index) => (
            <EvidenceItem key={index} occurrence={occurrence} hasSource={isElsewhere(occurrence)} />
          ))}
        </ul>
      </Section>
    </div>
  );
}
