import type { VNode } from 'preact';
import { formatNumber, plural } from '../../../src/common/text.ts';
import { type Finding, SEVERITY_NOUNS } from '../../../src/engine/audit/types.ts';
import type { Tool } from '../../../src/engine/model/types.ts';
import { Button, Icon } from '../../components/button.tsx';
import { Count, Section, Tag } from '../../components/parts.tsx';
import { useStore } from '../../store/store.ts';
import './marks.css';

// What the other views show of the audit.

/** Notes ask for nothing, so they are left out of every count. */
function faultsAmong(all: readonly Finding[] = []): Finding[] {
  return all.filter(({ rule }) => rule.severity !== 'info');
}

export function SeverityIcon({ finding: { rule } }: { finding: Finding }): VNode {
  return (
    <>
      <Icon name={rule.severity} tone={rule.severity === 'info' ? 'muted' : rule.severity} />
      <span class="unseen">{SEVERITY_NOUNS[rule.severity]}: </span>
    </>
  );
}

export function Repeats({ count }: { count: number }): VNode | null {
  return count > 1 ? <span class="figure">×{formatNumber(count)}</span> : null;
}

export function AuditCount(): VNode {
  const { findings } = useStore();
  const faults = faultsAmong(findings.value);
  return <Count value={faults.length} tone={faults[0]?.rule.severity} />;
}

export function ToolMark({ tool }: { tool: Tool }): VNode | null {
  const { toolFindings } = useStore();
  const faults = faultsAmong(toolFindings.value.get(tool.id));
  const [gravest] = faults;
  if (!gravest) return null;
  const titles = faults.map(({ rule }) => rule.title).join('\n');
  return (
    <Tag text={plural(faults.length, 'finding')} look={gravest.rule.severity} data-testid="findings" title={titles} />
  );
}

export function ToolFindings({ tool }: { tool: Tool }): VNode | null {
  const { showFinding, toolFindings } = useStore();
  const own = toolFindings.value.get(tool.id);
  if (!own) return null;
  return (
    <Section title="Audit">
      {own.map((finding) => (
        <div key={finding.key} class="finding-line" data-finding={finding.rule.id}>
          <SeverityIcon finding={finding} />
          <Button text={finding.rule.title} look="link" onClick={() => showFinding(finding)} />
          <Repeats count={finding.count} />
          <span class="muted spacer ellipsis">
            {finding.subject.kind === 'page' ? `One of ${finding.subject.name}` : finding.occurrences[0]?.text}
          </span>
        </div>
      ))}
    </Section>
  );
}
