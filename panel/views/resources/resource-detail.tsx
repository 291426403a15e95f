import type { VNode } from 'preact';
import { clip, formatSize, formatTime, plural } from '../../../src/common/text.ts';
import { describeAction } from '../../../src/engine/model/actions.ts';
import { sizeOf } from '../../../src/engine/model/snapshots.ts';
import type { HistoryRow, Resource, ResourceLog } from '../../../src/engine/model/types.ts';
import { betweenSteps, latestAction, pushesIn, pushSummaryOf } from '../../../src/engine/resources/push-summary.ts';
import { historyLine, isReread, ResourceDiff } from '../../calls/resource-changes.tsx';
import { Cause, LinkTag, Origin } from '../../calls/step.tsx';
import { Button, CloseButton, Icon } from '../../components/button.tsx';
import { Checkbox, FrameTag, Section, Tag } from '../../components/parts.tsx';
import { ErrorView, SourceLink } from '../../components/source-link.tsx';
import { VirtualList } from '../../components/virtual-list.tsx';
import { shownInLog } from '../../store/log.ts';
import { onDemand } from '../../store/on-demand.ts';
import { useStore } from '../../store/store.ts';
import { arrivalOf, EntryBody, FindingNotes, FindingTag } from './history-detail.tsx';
import { ValueSection } from './value-view.tsx';

const ROWS = 7;

/** A first value has no cause. Further down a history, it says why the values start again. */
function originOf(row: HistoryRow): string {
  if (row.kind !== 'reading') return row.cause ? describeAction(row.cause) : 'background';
  const { history } = row.resource.log;
  const earlier = history[history.lastIndexOf(row) - 1];
  if (!earlier || earlier.resource === row.resource) return '';
  return earlier.document === row.document ? 'registered again' : 'new page';
}

function HistoryLine({ row, isBase }: { row: HistoryRow; isBase: boolean }): VNode {
  useStore();
  const { icon, text } = arrivalOf(row);
  const line = clip(historyLine(row));
  const origin = clip(originOf(row));
  const isFound = row.kind === 'change' && icon === 'read';
  return (
    <>
      <span class="figure time">{formatTime(row.time)}</span>
      <span title={text}>
        <Icon name={icon} tone={icon === 'error' ? 'error' : 'muted'} />
        <span class="unseen">{text}</span>
      </span>
      <span class={`summary ellipsis ${row.kind === 'change' ? 'changes' : ''}`} title={line}>
        {line}
      </span>
      {isBase && <span class="tag">comparing</span>}
      {isFound && row.findings.length === 0 && <span class="tag">found by reading</span>}
      {row.findings.map((finding) => (
        <FindingTag key={finding.rule} finding={finding} />
      ))}
      {row.link === 'inferred' && row.cause?.kind === 'call' && <LinkTag link={row.link} />}
      {origin && <Origin text={origin} />}
      <span class="figure size">{'value' in row && row.value && formatSize(sizeOf(row.value))}</span>
    </>
  );
}

function HistoryList({ log }: { log: ResourceLog }): VNode {
  const { selectEntry, selectionIn } = useStore();
  const { row: selected, base } = selectionIn(log);
  const onSelect = (row: HistoryRow, event: MouseEvent | KeyboardEvent): void => {
    const isSecond = event.shiftKey || event.ctrlKey || event.metaKey;
    selectEntry(row, base ?? (isSecond && selected && 'value' in selected ? selected : undefined));
  };
  return (
    <Section title="History" look="history" aside={<span class="figure">{plural(log.changes, 'change')}</span>}>
      <VirtualList
        label="History"
        items={log.history}
        keyOf={(row) => row.ordinal}
        selected={selected}
        onSelect={onSelect}
        multiple={{
          isSelected: (row) => row === selected || row === base,
          onKeyDown: (event) => event.key === 'Backspace' && selectEntry(undefined),
        }}
        attributesOf={(row) => ({ 'data-entry': row.kind })}
        maxRows={ROWS}
        follow
      >
        {(row) => <HistoryLine row={row} isBase={row === base} />}
      </VirtualList>
    </Section>
  );
}

const DESCRIPTION_LENGTH = 2000;
const templatePane = onDemand(async () => (await import('./template-pane.tsx')).TemplatePane);

interface Props {
  resource: Resource;
  isRegistered: boolean;
}

function natureOf({ template, expandedFrom, canPush, log }: Resource): [name: string, meaning: string] {
  if (expandedFrom !== undefined)
    return ['from a template', `It was read from ${expandedFrom}, and is followed since.`];
  if (template) return ['template', 'Agents fill in its variables to read it.'];
  if (log.ticking) return ['changes on its own', 'It keeps changing with no action open, so no action is blamed.'];
  if (canPush) return ['pushes', 'It was registered with subscribe, or has pushed.'];
  return ['read on demand', 'It has never pushed. Re-reading finds its changes, and they are no fault.'];
}

function ReadControls({ resource }: { resource: Resource }): VNode {
  const { changeSettings, session, settings } = useStore();
  const { uri } = resource;
  const { reread, paused } = settings.value;
  const others = paused.filter((other) => other !== uri);
  return (
    <span class="cluster read-controls">
      {reread && (
        <Checkbox
          checked={isReread(resource, settings.value)}
          onChange={(checked) => changeSettings({ paused: checked ? others : [...others, uri] })}
          title="Run this resource’s getter after each action and every few seconds"
        >
          Re-read this
        </Checkbox>
      )}
      <Button text="Read" title="Run the getter now" onClick={() => shownInLog(session.read(resource))} />
    </span>
  );
}

function CurrentValue({ resource, isRegistered }: Props): VNode {
  const { current, error, unread, readAt } = resource;
  const snapshot = current?.value;
  const changed = current?.kind === 'change' ? `changed at ${formatTime(current.time)}` : undefined;
  const when = readAt === undefined ? changed : `read at ${formatTime(readAt)}`;
  const title = isRegistered && !error && !unread ? 'Current value' : 'Last known value';
  return (
    <ValueSection title={title} resource={resource} snapshot={snapshot} when={snapshot && when} isCurrent>
      {error &&
        (error.stalled ? <p class="notice warning">{error.error.message}</p> : <ErrorView error={error.error} />)}
      {unread && !error && <p class="notice">The page has announced a change since, and it has not been read.</p>}
      {!snapshot && <p class="muted">No value has been read.</p>}
    </ValueSection>
  );
}

function Comparison({ row, base }: { row: HistoryRow; base: HistoryRow }): VNode {
  if (row === base) return <p class="notice">Choose another entry in the history to compare with this one.</p>;
  if (!('value' in row && 'value' in base)) return <p class="notice">This entry holds no value. Choose another.</p>;
  const [from, to] = base.ordinal < row.ordinal ? [base, row] : [row, base];
  return (
    <div class="stack" data-testid="comparison">
      <p class="muted">
        From {formatTime(from.time)} to {formatTime(to.time)}
      </p>
      <ResourceDiff resource={row.resource} from={from.value} to={to.value} />
    </div>
  );
}

function Entry({ row, base }: { row: HistoryRow; base: HistoryRow | undefined }): VNode {
  const { selectEntry } = useStore();
  const value = 'value' in row ? row.value : undefined;
  const aside = (
    <>
      <span class="entry-origin">
        <span class="muted">{arrivalOf(row).text}</span>
        {row.kind !== 'reading' && [<span class="muted"> · </span>, <Cause action={row.cause} link={row.link} />]}
      </span>
      {(base ?? value) && (
        <Button
          text="Compare"
          look="chip"
          aria-pressed={base !== undefined}
          title="Compare this value with any other. Shift-click in the history does the same"
          onClick={() => selectEntry(row, base ? undefined : row)}
        />
      )}
      <CloseButton label="Back to the current value" onClick={() => selectEntry(undefined)} />
    </>
  );
  return (
    <div class="stack" data-testid="entry">
      <Section title={formatTime(row.time)} aside={aside}>
        {base ? <Comparison row={row} base={base} /> : <EntryBody key={row.id} row={row} />}
      </Section>
      {value && <ValueSection title="Value then" resource={row.resource} snapshot={value} />}
    </div>
  );
}

function Steps({ resource }: { resource: Resource }): VNode | null {
  const action = latestAction(useStore().shownModel());
  if (!action || pushSummaryOf(action, resource) !== 'pushed-often') return null;
  const steps = pushesIn(action, resource);
  return (
    <p class="muted" data-testid="steps">
      Pushed {plural(steps.length, 'time')}, with {betweenSteps(action, steps)} between. These are steps, and no fault.
    </p>
  );
}

export function ResourceDetail({ resource, isRegistered }: Props): VNode {
  const { isLive, selectionIn } = useStore();
  const { uri, name, description, source, document, template, log } = resource;
  const [nature, meaning] = natureOf(resource);
  const canRead = isRegistered && isLive.value;
  const TemplatePane = template && templatePane();
  const { row, base } = selectionIn(log);
  return (
    <div class="stack">
      <div class="cluster">
        <h2>{clip(uri)}</h2>
        {name && name !== uri && <span class="muted">{clip(name, 80)}</span>}
        <Tag text={nature} title={meaning} data-testid="nature" />
        <FrameTag document={document} />
        {source && <SourceLink source={source} />}
        {canRead && !template && <ReadControls resource={resource} />}
      </div>
      {!isRegistered && <p class="notice warning">This resource is no longer registered. Its history is kept.</p>}
      {description && <p class="description">{clip(description, DESCRIPTION_LENGTH)}</p>}
      <FindingNotes log={log} />
      <Steps resource={resource} />
      {TemplatePane && <TemplatePane resource={resource} canRead={canRead} />}
      {!template && log.history.length > 0 && <HistoryList log={log} />}
      {!template &&
        (row ? <Entry row={row} base={base} /> : <CurrentValue resource={resource} isRegistered={isRegistered} />)}
    </div>
  );
}
