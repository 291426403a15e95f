// A resource’s findings and the entries of its history, as both Resources and the Timeline show them.
import type { VNode } from 'preact';
import { formatDuration, formatNumber, formatTime } from '../../../src/common/text.ts';
import { timesOf } from '../../../src/engine/model/findings.ts';
import type { HistoryRow, ResourceFinding, ResourceFindingId, ResourceLog } from '../../../src/engine/model/types.ts';
import { RESOURCE_FINDINGS, resourceEvidence, severityOf } from '../../../src/engine/resources/finding-guide.ts';
import { findingsOn } from '../../../src/engine/resources/findings.ts';
import type { Settings } from '../../../src/events/settings.ts';
import { Effects } from '../../calls/effects.tsx';
import { ResourceDiff } from '../../calls/resource-changes.tsx';
import { Cause } from '../../calls/step.tsx';
import { Icon, type IconName } from '../../components/button.tsx';
import { Facts, Tag } from '../../components/parts.tsx';
import { ErrorView } from '../../components/source-link.tsx';
import { useStore } from '../../store/store.ts';
import { Repeats } from '../audit/marks.tsx';
import { ValueSection } from './value-view.tsx';
import './resources.css';

const CITED_ROWS = 3;
const GRAVEST_FIRST = Object.keys(RESOURCE_FINDINGS) as ResourceFindingId[];

/** The kinds of finding on a resource, gravest first, less those muted in Audit. */
export function findingIdsOf(log: ResourceLog, settings?: Settings): ResourceFindingId[] {
  return GRAVEST_FIRST.filter((id) => findingsOn(log, id).length > 0 && !settings?.mutedRules.includes(id));
}

export function FindingTag({ finding }: { finding: ResourceFinding }): VNode {
  return <Tag text={finding.rule} look={severityOf(finding)} data-finding={finding.rule} />;
}

interface NoteProps {
  finding: ResourceFinding;
  count?: number;
  startsOpen: boolean;
}

/** One finding: what was seen, then the likely reason and the fix. */
function FindingNote({ finding, count = 1, startsOpen }: NoteProps): VNode {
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

/** How the panel came to know of an entry. */
export function arrivalOf(row: HistoryRow): { icon: IconName; text: string } {
  if (row.kind === 'suppressed') return { icon: 'info', text: 'signalled, and not pushed' };
  if (row.kind === 'error')
    return row.stalled ? { icon: 'running', text: 'no answer' } : { icon: 'error', text: 'threw' };
  if (row.via === 'push') return { icon: 'change', text: 'pushed' };
  const found = row.kind === 'reading' ? 'read' : row.via === 'read' ? 'found by Read' : 'found by re-reading';
  if (row.pushedLateAt === undefined) return { icon: 'read', text: found };
  return { icon: 'change', text: `${found}, and pushed ${formatDuration(row.pushedLateAt - row.time)} later` };
}

/** What an entry of a history holds besides its value. */
export function EntryBody({ row }: { row: HistoryRow }): VNode | null {
  if (row.kind === 'error') return <ErrorView error={row.error} />;
  if (row.kind === 'suppressed') return <p class="muted">The value was the same, so agents were sent nothing.</p>;
  if (row.kind === 'push') return <p class="muted">Agents were sent the value that they already had.</p>;
  if (row.merged) return <p class="muted">With DevTools closed, only the last value of a burst of pushes is copied.</p>;
  if (!row.value) return <p class="muted">The notification holds only the URI, and no value was read for it.</p>;
  return row.previous ? <ResourceDiff resource={row.resource} from={row.previous} to={row.value} /> : null;
}

/** An entry of a history, as the Timeline shows it. */
export function HistoryDetail({ row }: { row: HistoryRow }): VNode {
  const { time, cause, findings, resource } = row;
  return (
    <>
      <Facts
        facts={{ Time: formatTime(time), Event: arrivalOf(row).text, Cause: <Cause action={cause} link={row.link} /> }}
      />
      {findings.map((finding) => (
        <FindingNote key={finding.rule} finding={finding} startsOpen />
      ))}
      <EntryBody row={row} />
      {'value' in row && row.value && <ValueSection title="Value" resource={resource} snapshot={row.value} />}
      {cause && <Effects action={cause} besides={resource.log} />}
    </>
  );
}
