// What an action changed: on the page, in resources and among registrations.
import type { VNode } from 'preact';
import { useEffect, useRef, useState } from 'preact/hooks';
import { clip, formatNumber } from '../../src/common/text.ts';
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
import { Disclosure, Section, ShowMore, Tag } from '../components/parts.tsx';
import { SourceLink } from '../components/source-link.tsx';
import { useStore } from '../store/store.ts';
import { historyLine, PushTag, ResourceDiff } from './resource-changes.tsx';
import { StoryStep } from './step.tsx';

const FIRST_STEPS = 5;
const ICONS: Record<PageStep['kind'], IconName> = {
  dialog: 'warning',
  address: 'navigation',
  'text-added': 'added',
  'text-removed': 'removed',
  'tool-added': 'added',
  'tool-removed': 'removed',
};
const CUT_REASONS = `A call keeps ${PAGE_LINES} lines each way, of ${PAGE_LINE_LENGTH} characters. Text is not read on a page of over ${formatNumber(PAGE_ELEMENTS)} elements, or in a long burst of calls.`;

/** A line that came. Pointing at it highlights it on the page, and a click reveals it in Elements. */
function LineOnPage({ row, step: { text, link } }: { row: CallRow; step: PageStep }): VNode {
  const { platform, session } = useStore();
  const [isGone, setGone] = useState(false);
  const isHighlighted = useRef(false);
  const document = row.page?.shownIn ?? row.document;
  const highlight = (isOn: boolean): void => {
    if (isOn || isHighlighted.current) session.highlight(document, row.number, isOn ? text : undefined);
    isHighlighted.current = isOn;
  };
  const [show, hide] = [(): void => highlight(true), (): void => highlight(false)];
  useEffect(() => hide, []);
  const onClick = (): void => {
    if (getSelection()?.isCollapsed === false) return;
    hide();
    void platform.revealLine(document, row.number, text).then((isFound) => setGone(!isFound));
  };
  const handlers = { onPointerEnter: show, onPointerLeave: hide, onFocusIn: show, onFocusOut: hide, onClick };
  const shown = (
    <>
      <Button text={text} look="link" title="Reveal in Elements" /> <span class="unseen">text added</span>
      {isGone && (
        <span class="muted" role="status">
          is no longer on the page
        </span>
      )}
    </>
  );
  return <StoryStep icon="added" link={link} text={shown} data-page-change="text-added" {...handlers} />;
}

function PageChangeStep({ row, step }: { row: CallRow; step: PageStep }): VNode {
  const { isLive } = useStore();
  const { kind, text, link, dialog } = step;
  const { open } = row.page?.shownIn ?? row.document;
  if (kind === 'text-added' && isLive.value && open) return <LineOnPage row={row} step={step} />;
  const isTool = kind.startsWith('tool');
  const shown = (
    <>
      <span class={kind.startsWith('text') ? kind : 'code'}>{text}</span>{' '}
      <span class={isTool ? 'tag' : 'unseen'}>{kind.replace('-', ' ')}</span>
    </>
  );
  const aside = dialog?.opened.source && <SourceLink source={dialog.opened.source} />;
  const handles = { 'data-page-change': kind, 'data-changed': isTool ? text : undefined };
  return (
    <StoryStep icon={ICONS[kind]} tone={dialog && 'warning'} link={link} text={shown} aside={aside} {...handles} />
  );
}

/** Each kind is shortened by itself, so that a page of new text does not hide the tools that came with it. */
function pageChangeSteps(row: CallRow): VNode[] {
  const kinds = [...Map.groupBy(pageStepsOf(row), ({ kind }) => kind)];
  return kinds.map(([kind, steps]) => (
    <ShowMore key={kind} items={steps} first={FIRST_STEPS}>
      {(step, index) => <PageChangeStep key={`${index} ${step.text}`} row={row} step={step} />}
    </ShowMore>
  ));
}

const ROWS_OF_ONE_RESOURCE = 4;
/** The findings that are a call's fault. */
const CALL_FAULTS = [
  ['readonly-wrote', 'This tool has readOnlyHint, and should change nothing.'],
  ['stale-write', 'A later call of this tool had already changed it.'],
] as const;

/** A change in words, which opens to its diff. */
function Entry({ row }: { row: HistoryRow }): VNode {
  const line = clip(historyLine(row));
  if (row.kind !== 'change' || !row.previous) return <p class={row.kind === 'change' ? undefined : 'muted'}>{line}</p>;
  return (
    <Disclosure title={line} hint="Show the diff">
      <ResourceDiff resource={row.resource} from={row.previous} to={row.value} />
    </Disclosure>
  );
}

function ResourceEffect({ action, effect: { rows, findings } }: { action: Action; effect: Effect }): VNode | null {
  const { showEntry } = useStore();
  // The tag counts the pushes, so a run of entries that say the same is one line.
  const steps = rows.filter((row, index) => row.kind === 'change' || row.kind !== rows[index - 1]?.kind);
  const [first] = rows;
  if (!first) return null;
  const { resource } = first;
  const changes = rows.filter(({ kind }) => kind === 'change');
  const link = action.kind === 'call' ? linkOf(changes.length > 0 ? changes : rows) : undefined;
  const effect = link && changes.length > 0 ? resource.uri : undefined;
  const text = (
    <>
      <Button text={clip(resource.uri)} look="link" title="Show in its history" onClick={() => showEntry(first)} />{' '}
      <PushTag action={action} resource={resource} />
    </>
  );
  return (
    <StoryStep icon="change" link={link} text={text} data-changed={resource.uri} data-effect={effect}>
      <ShowMore items={steps} first={ROWS_OF_ONE_RESOURCE}>
        {(row) => <Entry key={row.ordinal} row={row} />}
      </ShowMore>
      {CALL_FAULTS.filter(([id]) => findings.has(id) && !findings.get(id)?.severity).map(([id, words]) => (
        <p key={id} class={RESOURCE_FINDINGS[id].severity} data-finding={id}>
          {words}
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
      <Tag text={`${subject} ${change}`} look={change === 'rejected' ? 'error' : ''} />
    </>
  );
  const icon = change === 'added' || change === 'removed' ? change : 'change';
  return (
    <StoryStep icon={icon} data-changed={name} text={text}>
      {error && <p class="muted">{clip(error.message)}</p>}
    </StoryStep>
  );
}

/** It says something when a tool that may write left the page and its resources alone. */
function wasExpectedToChange(row: CallRow): boolean {
  return row.status === 'ok' && (row.document.resources.size > 0 || row.page !== undefined) && !isReadOnly(row.action);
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
  const call = action.row?.kind === 'call' ? action.row : undefined;
  // The page's part has the tools that came and went.
  const registrations = action.registrations?.filter(
    (row) => !call?.page || row.subject !== 'tool' || row.change === 'redefined',
  );
  const lines = [
    ...[...(action.effects ?? [])]
      .filter(([log, { rows }]) => log !== besides && rows.some(isRealEffect))
      .map(([log, effect]) => <ResourceEffect key={log.id} action={action} effect={effect} />),
    ...(call ? pageChangeSteps(call) : []),
    ...(registrations ?? []).map((row) => <RegistrationEffect key={row.ordinal} row={row} />),
  ];
  const isCut = call?.page?.cut || call?.page?.hasMoreDialogs;
  const isEmpty = lines.length === 0 && !isCut;
  if (isEmpty && (besides || !call || !wasExpectedToChange(call))) return null;
  return (
    <Section title={besides ? 'Also from this action' : 'What it changed'}>
      {isEmpty && call && <NoChange row={call} />}
      <div class="story" data-testid="effects">
        <ShowMore items={lines}>{(line) => line}</ShowMore>
        {isCut && <p class="muted">The page’s part was cut. {CUT_REASONS}</p>}
      </div>
    </Section>
  );
}
