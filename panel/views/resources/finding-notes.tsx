import type { VNode } from 'preact';
import { formatNumber, formatTime } from '../../../src/common/format.ts';
import { resourceEvidence } from '../../../src/engine/audit/rules/resources.ts';
import { timesOf } from '../../../src/engine/model/findings.ts';
import type { ResourceFinding, ResourceFindingId, ResourceLog } from '../../../src/engine/model/types.ts';
import { RESOURCE_FINDINGS, severityOf } from '../../../src/engine/resources/finding-guide.ts';
import { findingsOn } from '../../../src/engine/resources/findings.ts';
import type { Settings } from '../../../src/events/settings.ts';
import { Icon } from '../../components/icon.tsx';
import { useStore } from '../../store/store.ts';
import { Repeats } from '../audit/marks.tsx';

const CITED_ROWS = 3;
const GRAVEST_FIRST = Object.keys(RESOURCE_FINDINGS) as ResourceFindingId[];

/** The kinds of finding on a resource, gravest first, less those muted in Audit. */
export function findingIdsOf(log: ResourceLog, settings?: Settings): ResourceFindingId[] {
  return GRAVEST_FIRST.filter((id) => findingsOn(log, id).length > 0 && !settings?.mutedRules.includes(id));
}

export function FindingTag({ finding }: { finding: ResourceFinding }): VNode {
  return (
    <span class={`tag ${severityOf(finding)}`} data-finding={finding.rule}>
      {finding.rule}
    </span>
  );
}

interface NoteProps {
  finding: ResourceFinding;
  count?: number;
  startsOpen: boolean;
}

/** One finding: what was seen, then the likely reason and the fix. */
export function FindingNote({ finding, count = 1, startsOpen }: NoteProps): VNode {
  const { showEntry } = useStore();
  const { title, reason, fix } = RESOURCE_FINDINGS[finding.rule];
  const severity = severityOf(finding);
  const evidence = finding.evidence.filter((row) => !row.carried);
  const start = evidence[0]?.time ?? 0;
  return (
    <details class={`notice resource-finding ${severity}`} data-finding={finding.rule} open={startsOpen}>
      <summary>
        <Icon name={severity} /> <strong>{title}</strong> <Repeats count={count} />{' '}
        <code class="muted">{finding.rule}</code>
      </summary>
      <p>
        {count > 1 && 'Latest: '}
        {resourceEvidence(finding)}{' '}
        {evidence.slice(0, CITED_ROWS).map((row, index) => (
          <button key={row.id} type="button" class="link" title="Show in the history" onClick={() => showEntry(row)}>
            {index === 0 ? formatTime(row.time) : `+${formatNumber(Math.round(row.time - start))} ms`}
          </button>
        ))}
        {evidence.length > CITED_ROWS && `and ${formatNumber(evidence.length - CITED_ROWS)} more`}
      </p>
      {finding.document?.open === false && (
        <p class="muted">That was on an earlier page. If you have fixed it since, Clear forgets it.</p>
      )}
      <p>{reason}</p>
      <p>
        <strong>Fix:</strong> {fix}
      </p>
    </details>
  );
}

export function FindingNotes({ log }: { log: ResourceLog }): VNode {
  const { settings } = useStore();
  return (
    <>
      {findingIdsOf(log, settings.value).map((id, index) => {
        const raised = findingsOn(log, id);
        const latest = raised.at(-1);
        return latest && <FindingNote key={id} finding={latest} count={timesOf(raised)} startsOpen={index === 0} />;
      })}
    </>
  );
}
