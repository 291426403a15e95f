// What an action changed: on the page, in resources and among registrations.
import type { VNode } from 'preact';
import { useEffect, useRef, useState } from 'preact/hooks';
import { formatNumber } from '../../src/common/format.ts';
import { clip } from '../../src/common/text.ts';
import { type PageStep, pageStepsOf } from '../../src/engine/calls/page-change.ts';
import { isReadOnly } from '../../src/engine/model/actions.ts';
import type {
  Action,
  CallRow,
  Effect,
  HistoryRow,
  RegistrationRow,
  ResourceLog,
} from '../../src/engine/model/types.ts';
import { RESOURCE_FINDINGS } from '../../src/engine/resources/finding-guide.ts';
import { linkOf } from '../../src/engine/resources/values.ts';
import { PAGE_ELEMENTS, PAGE_LINE_LENGTH, PAGE_LINES } from '../../src/events/limits.ts';
import { Button, type IconName } from '../components/button.tsx';
import { Section, useShowMore } from '../components/parts.tsx';
import { SourceLink } from '../components/source-link.tsx';
import { useStore } from '../store/store.ts';
import { historyLine, PushTag, ResourceDiff } from './resource-changes.tsx';
import { StoryStep } from './step.tsx';

const FIRST_STEPS = 5;
const KINDS: Record<PageStep['kind'], { icon: IconName; tag: string }> = {
  dialog: { icon: 'warning', tag: 'dialog' },
  address: { icon: 'navigation', tag: 'address' },
  'text-added': { icon: 'added', tag: 'text added' },
  'text-removed': { icon: 'removed', tag: 'text removed' },
  'tool-added': { icon: 'added', tag: 'tool added' },
  'tool-removed': { icon: 'removed', tag: 'tool removed' },
};
const CUT_REASONS = `A call keeps ${PAGE_LINES} lines each way, of ${PAGE_LINE_LENGTH} characters. Text is not read on a page of over ${formatNumber(PAGE_ELEMENTS)} elements, or in a long burst of calls.`;

/** Pointing at a line that came highlights it on the page, and a click reveals it in Elements. */
function useLineOnPage(row: CallRow, line: string): { handlers: object; isGone: boolean } | undefined {
  const { isLive, platform, session } = useStore();
  const [isGone, setGone] = useState(false);
  const isHighlighted = useRef(false);
  const document = row.page?.shownIn ?? row.document;
  const highlight = (isOn: boolean): void => {
    if (isOn || isHighlighted.current) session.highlight(document, row.number, isOn ? line : undefined);
    isHighlighted.current = isOn;
  };
  useEffect(() => () => highlight(false), []);
  if (!isLive.value || !document.open) return undefined;
  const [show, hide] = [(): void => highlight(true), (): void => highlight(false)];
  const onClick = (): void => {
    if (getSelection()?.isCollapsed === false) return;
    hide();
    void platform.revealLine(document, row.number, line).then((isFound) => setGone(!isFound));
  };
  return {
    handlers: { onPointerEnter: show, onPointerLeave: hide, onFocusIn: show, onFocusOut: hide, onClick },
    isGone,
  };
}

function PageChangeStep({ row, step: { kind, text, link, dialog } }: { row: CallRow; step: PageStep }): VNode {
  const line = useLineOnPage(row, text);
  const onPage = kind === 'text-added' ? line : undefined;
  const { icon, tag } = KINDS[kind];
  const isTool = kind === 'tool-added' || kind === 'tool-removed';
  const shown = (
    <>
      {onPage ? (
        <Button text={text} look="link" title="Reveal in Elements" />
      ) : (
        <span class={kind === 'text-removed' ? 'gone' : kind === 'text-added' ? undefined : 'code'}>{text}</span>
      )}{' '}
      <span class={isTool ? 'tag' : 'unseen'}>{tag}</span>
      {onPage?.isGone && (
        <span class="muted" role="status">
          is no longer on the page
        </span>
      )}
    </>
  );
  return (
    <StoryStep
      icon={icon}
      tone={dialog && 'warning'}
      link={link}
      handles={{ 'data-page-change': kind, 'data-changed': isTool ? text : undefined }}
      handlers={onPage?.handlers}
      text={shown}
      aside={dialog?.opened.source && <SourceLink source={dialog.opened.source} />}
    />
  );
}

function StepsOfKind({ row, steps }: { row: CallRow; steps: PageStep[] }): VNode {
  const [shown, more] = useShowMore(steps.length, FIRST_STEPS);
  return (
    <>
      {steps.slice(0, shown).map((step, index) => (
        <PageChangeStep key={`${index} ${step.text}`} row={row} step={step} />
      ))}
      {more && <p class="more-steps">{more}</p>}
    </>
  );
}

/** Each kind is shortened by itself, so that a page of new text does not hide the tools that came with it. */
function pageChangeSteps(row: CallRow): VNode[] {
  const kinds = [...Map.groupBy(pageStepsOf(row), ({ kind }) => kind)];
  const steps = kinds.map(([kind, ofKind]) => <StepsOfKind key={kind} row={row} steps={ofKind} />);
  const cut = (
    <p key="cut" class="muted">
      The page’s part was cut. {CUT_REASONS}
    </p>
  );
  return row.page?.cut || row.page?.hasMoreDialogs ? [...steps, cut] : steps;
}

const STEP = 20;
const ROWS_OF_ONE_RESOURCE = 4;
/** The findings that are a call's fault. */
const CALL_FAULTS = ['readonly-wrote', 'stale-write'] as const;

/** A change in words, which opens to its diff. */
function Entry({ row }: { row: HistoryRow }): VNode {
  const [isOpen, setOpen] = useState(false);
  const line = clip(historyLine(row));
  if (row.kind !== 'change' || !row.previous) return <p class={row.kind === 'change' ? undefined : 'muted'}>{line}</p>;
  return (
    <details onToggle={(event) => setOpen(event.currentTarget.open)}>
      <summary title="Show the diff">{line}</summary>
      {isOpen && <ResourceDiff resource={row.resource} from={row.previous} to={row.value} />}
    </details>
  );
}

function ResourceEffect({ action, effect: { rows, findings } }: { action: Action; effect: Effect }): VNode | null {
  const { showEntry } = useStore();
  // The tag counts the pushes, so a run of entries that say the same is one line.
  const steps = rows.filter((row, index) => row.kind === 'change' || row.kind !== rows[index - 1]?.kind);
  const [shown, more] = useShowMore(steps.length, ROWS_OF_ONE_RESOURCE);
  const [first] = rows;
  if (!first) return null;
  const { resource } = first;
  const changes = rows.filter(({ kind }) => kind === 'change');
  const isCalls = action.kind === 'call';
  const text = (
    <>
      <Button text={clip(resource.uri)} look="link" title="Show in its history" onClick={() => showEntry(first)} />{' '}
      <PushTag action={action} resource={resource} />
    </>
  );
  return (
    <StoryStep
      icon="change"
      link={isCalls ? linkOf(changes.length > 0 ? changes : rows) : undefined}
      handles={{
        'data-changed': resource.uri,
        'data-effect': isCalls && changes.length > 0 ? resource.uri : undefined,
      }}
      text={text}
    >
      {steps.slice(0, shown).map((row) => (
        <Entry key={row.ordinal} row={row} />
      ))}
      {more && <p>{more}</p>}
      {CALL_FAULTS.filter((id) => findings.has(id) && !findings.get(id)?.severity).map((id) => (
        <p key={id} class={RESOURCE_FINDINGS[id].severity} data-finding={id}>
          {id === 'stale-write'
            ? 'A later call of this tool had already changed it.'
            : 'This tool has readOnlyHint, and should change nothing.'}
        </p>
      ))}
    </StoryStep>
  );
}

function RegistrationEffect({ row }: { row: RegistrationRow }): VNode {
  const { showRow } = useStore();
  const { name, subject, change, error } = row;
  const text = (
    <>
      <Button text={clip(name) || '(no name)'} look="link" title="Show in the Timeline" onClick={() => showRow(row)} />{' '}
      <span class={`tag ${change === 'rejected' ? 'error' : ''}`}>
        {subject} {change}
      </span>
    </>
  );
  const icon = change === 'added' || change === 'removed' ? change : 'change';
  return (
    <StoryStep icon={icon} handles={{ 'data-changed': name }} text={text}>
      {error && <p class="muted">{clip(error.message)}</p>}
    </StoryStep>
  );
}

/** It says something when a tool that may write left the page and its resources alone. */
function wasExpectedToChange(action: Action): boolean {
  const { row } = action;
  return (
    row?.kind === 'call' &&
    row.status === 'ok' &&
    (row.document.resources.size > 0 || row.page !== undefined) &&
    !isReadOnly(action)
  );
}

/** It holds its line while the page is watched, so that what stands below does not jump when the page settles. */
function NoChange({ row }: { row: CallRow }): VNode {
  const { isLive, shownModel } = useStore();
  const isWatched = isLive.value && shownModel().watched.some(({ call }) => call === row);
  const settled = row.page?.unchanged ? 'Nothing on the page changed.' : 'No change to the page’s text has been seen.';
  return (
    <p class="muted">
      {row.document.resources.size > 0 && 'No change to a resource has been seen. '}
      {row.page && (isWatched ? 'Watching the page…' : settled)}
    </p>
  );
}

/** A store signals all its resources at once. Those that kept their value are no part of what an action changed. */
function isRealEffect(row: HistoryRow): boolean {
  return row.kind === 'error' || (row.kind !== 'suppressed' && !row.opening);
}

/** The resource changes and registrations that an action caused, other than those of `besides`. */
export function Effects({ action, besides }: { action: Action; besides?: ResourceLog }): VNode | null {
  useStore();
  const call = action.row?.kind === 'call' && action.row.page ? action.row : undefined;
  // The page's part has the tools that came and went.
  const registrations = action.registrations?.filter(
    (row) => !call || row.subject !== 'tool' || row.change === 'redefined',
  );
  const lines = [
    ...[...(action.effects ?? [])]
      .filter(([log, { rows }]) => log !== besides && rows.some(isRealEffect))
      .map(([log, effect]) => <ResourceEffect key={log.id} action={action} effect={effect} />),
    ...(call ? pageChangeSteps(call) : []),
    ...(registrations ?? []).map((row) => <RegistrationEffect key={row.ordinal} row={row} />),
  ];
  const [shown, more] = useShowMore(lines.length, STEP);
  if (lines.length === 0 && (besides || !wasExpectedToChange(action))) return null;
  return (
    <Section title={besides ? 'Also from this action' : 'What it changed'}>
      {lines.length === 0 && action.row?.kind === 'call' && <NoChange row={action.row} />}
      <div class="story" data-testid="effects">
        {lines.slice(0, shown)}
      </div>
      {more}
    </Section>
  );
}
