import type { VNode } from 'preact';
import { formatNumber } from '../../src/common/format.ts';
import { clip } from '../../src/common/text.ts';
import { isReadOnly } from '../../src/engine/model/actions.ts';
import type { Action, Effect, RegistrationRow, ResourceLog } from '../../src/engine/model/types.ts';
import { Button } from '../components/button.tsx';
import { Section } from '../components/parts.tsx';
import { useShowMore } from '../components/show-more.tsx';
import { useLiveStore } from '../store/store.ts';
import { PushTag } from './push-tag.tsx';
import { lineOf } from './summaries.ts';

const STEP = 20;
const ROWS_OF_ONE_RESOURCE = 3;

function ResourceEffect({ action, effect: { rows, findings } }: { action: Action; effect: Effect }): VNode | null {
  const { showEntry } = useLiveStore();
  const [first] = rows;
  if (!first) return null;
  const { resource } = first;
  // The tag counts the pushes, so a run of entries that say the same is one line.
  const steps = rows.filter((row, index) => row.kind === 'change' || row.kind !== rows[index - 1]?.kind);
  return (
    <div data-changed={resource.uri}>
      <Button text={clip(resource.uri)} look="link" title="Show in its history" onClick={() => showEntry(first)} />
      <PushTag action={action} resource={resource} />
      <div>
        {steps.slice(0, ROWS_OF_ONE_RESOURCE).map((row) => (
          <p key={row.ordinal} class={row.kind === 'change' ? undefined : 'muted'}>
            {clip(lineOf(row))}
          </p>
        ))}
        {steps.length > ROWS_OF_ONE_RESOURCE && (
          <p class="muted">and {formatNumber(steps.length - ROWS_OF_ONE_RESOURCE)} more</p>
        )}
        {findings.has('readonly-wrote') && (
          <p class="error" data-finding="readonly-wrote">
            This tool has readOnlyHint, and should change nothing.
          </p>
        )}
      </div>
    </div>
  );
}

function RegistrationEffect({ row }: { row: RegistrationRow }): VNode {
  const { showRow } = useLiveStore();
  return (
    <div data-changed={row.name}>
      <Button
        text={clip(row.name) || '(no name)'}
        look="link"
        title="Show in the Timeline"
        onClick={() => showRow(row)}
      />
      <span class={`tag ${row.change === 'rejected' ? 'error' : ''}`}>
        {row.subject} {row.change}
      </span>
      <p class="muted">{clip(row.error?.message ?? '')}</p>
    </div>
  );
}

/** It says something when a tool that may write left the page's resources alone. */
function wasExpectedToChange(action: Action): boolean {
  const { row } = action;
  return row?.kind === 'call' && row.status === 'ok' && row.document.resources.size > 0 && !isReadOnly(action);
}

/** The resource changes and registrations that an action caused, other than those of `besides`. */
export function Effects({ action, besides }: { action: Action; besides?: ResourceLog }): VNode | null {
  useLiveStore();
  const lines = [
    ...[...(action.effects ?? [])]
      .filter(([log, { rows }]) => log !== besides && rows.length > 0)
      .map(([log, effect]) => <ResourceEffect key={log.id} action={action} effect={effect} />),
    ...(action.registrations ?? []).map((row) => <RegistrationEffect key={row.ordinal} row={row} />),
  ];
  const [shown, more] = useShowMore(lines.length, STEP);
  if (lines.length === 0 && (besides || !wasExpectedToChange(action))) return null;
  return (
    <Section title={besides ? 'Also from this action' : 'What it changed'}>
      {lines.length === 0 && <p class="muted">No change to a resource has been seen.</p>}
      <div class="effects" data-testid="effects">
        {lines.slice(0, shown)}
      </div>
      {more}
    </Section>
  );
}
