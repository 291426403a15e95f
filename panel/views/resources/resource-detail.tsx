import type { VNode } from 'preact';
import { formatSize, formatTime, plural } from '../../../src/common/format.ts';
import { clip } from '../../../src/common/text.ts';
import { sizeOf } from '../../../src/engine/model/snapshots.ts';
import type { HistoryRow, Resource } from '../../../src/engine/model/types.ts';
import { betweenSteps, latestAction, pushSummaryOf, pushesIn } from '../../../src/engine/resources/push-summary.ts';
import { isReread, ResourceDiff } from '../../calls/resource-changes.tsx';
import { Button } from '../../components/button.tsx';
import { IconButton } from '../../components/icon.tsx';
import { Checkbox, FrameTag, Section } from '../../components/parts.tsx';
import { ErrorView, SourceLink } from '../../components/source-link.tsx';
import { shownInLog } from '../../store/log.ts';
import { onDemand } from '../../store/on-demand.ts';
import { useStore } from '../../store/store.ts';
import { Cause } from './cause.tsx';
import { FindingNotes } from './finding-notes.tsx';
import { EntryBody, EntryValue } from './history-detail.tsx';
import { arrivalOf, HistoryList } from './history-list.tsx';
import { ValueAside, ValueView } from './value-view.tsx';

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
  const changed = current?.kind === 'change' ? ` · changed at ${formatTime(current.time)}` : '';
  const when = readAt === undefined ? changed : ` · read at ${formatTime(readAt)}`;
  const aside = snapshot && (
    <ValueAside resource={resource} snapshot={snapshot} note={formatSize(sizeOf(snapshot)) + when} />
  );
  return (
    <Section title={isRegistered && !error && !unread ? 'Current value' : 'Last known value'} aside={aside}>
      {error &&
        (error.stalled ? <p class="notice warning">{error.error.message}</p> : <ErrorView error={error.error} />)}
      {unread && !error && <p class="notice">The page has announced a change since, and it has not been read.</p>}
      {snapshot ? (
        <ValueView resource={resource} snapshot={snapshot} isCurrent />
      ) : (
        <p class="muted">No value has been read.</p>
      )}
    </Section>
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
  const aside = (
    <>
      <span class="entry-origin">
        <span class="muted">{arrivalOf(row).text}</span>
        {row.kind !== 'reading' && (
          <>
            <span class="muted"> · </span>
            <Cause action={row.cause} link={row.link} />
          </>
        )}
      </span>
      {(base ?? ('value' in row && row.value)) && (
        <Button
          text="Compare"
          look="chip"
          aria-pressed={base !== undefined}
          title="Compare this value with any other. Shift-click in the history does the same"
          onClick={() => selectEntry(row, base ? undefined : row)}
        />
      )}
      <IconButton icon="close" label="Back to the current value" onClick={() => selectEntry(undefined)} />
    </>
  );
  return (
    <div class="stack" data-testid="entry">
      <Section title={formatTime(row.time)} aside={aside}>
        {base ? <Comparison row={row} base={base} /> : <EntryBody key={row.id} row={row} />}
      </Section>
      <EntryValue row={row} title="Value then" />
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

function HistoryAndValue({ resource, isRegistered }: Props): VNode {
  const { selectionIn } = useStore();
  const { log } = resource;
  const selection = selectionIn(log);
  const { row, base } = selection;
  return (
    <>
      {log.history.length > 0 && (
        <div class="history">
          <Section title="History" aside={<span class="figure">{plural(log.changes, 'change')}</span>}>
            <HistoryList log={log} selection={selection} />
          </Section>
        </div>
      )}
      {row ? <Entry row={row} base={base} /> : <CurrentValue resource={resource} isRegistered={isRegistered} />}
    </>
  );
}

export function ResourceDetail({ resource, isRegistered }: Props): VNode {
  const { isLive } = useStore();
  const { uri, name, description, source, document, template, log } = resource;
  const [nature, meaning] = natureOf(resource);
  const canRead = isRegistered && isLive.value;
  const TemplatePane = template && templatePane();
  return (
    <div class="stack">
      <div class="cluster">
        <h2>{clip(uri)}</h2>
        {name && name !== uri && <span class="muted">{clip(name, 80)}</span>}
        <span class="tag" title={meaning} data-testid="nature">
          {nature}
        </span>
        <FrameTag document={document} />
        {source && <SourceLink source={source} />}
        {canRead && !template && <ReadControls resource={resource} />}
      </div>
      {!isRegistered && <p class="notice warning">This resource is no longer registered. Its history is kept.</p>}
      {description && <p class="description">{clip(description, DESCRIPTION_LENGTH)}</p>}
      <FindingNotes log={log} />
      <Steps resource={resource} />
      {TemplatePane && <TemplatePane resource={resource} canRead={canRead} />}
      {!template && <HistoryAndValue resource={resource} isRegistered={isRegistered} />}
    </div>
  );
}
