import type { VNode } from 'preact';
import { formatDuration, formatSize, formatTime } from '../../../src/common/format.ts';
import { clip } from '../../../src/common/text.ts';
import { describeAction } from '../../../src/engine/model/actions.ts';
import { sizeOf } from '../../../src/engine/model/snapshots.ts';
import type { HistoryRow, ResourceLog } from '../../../src/engine/model/types.ts';
import { historyLine } from '../../calls/resource-changes.tsx';
import { LinkTag, Origin } from '../../calls/step.tsx';
import { Icon, type IconName } from '../../components/icon.tsx';
import { VirtualList } from '../../components/virtual-list.tsx';
import type { HistorySelection } from '../../store/navigation.ts';
import { useStore } from '../../store/store.ts';
import { FindingTag } from './finding-notes.tsx';

const ROWS = 7;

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

export function HistoryList({ log, selection }: { log: ResourceLog; selection: HistorySelection }): VNode {
  const { selectEntry } = useStore();
  const { row: selected, base } = selection;
  const onSelect = (row: HistoryRow, event: MouseEvent | KeyboardEvent): void => {
    const isSecond = event.shiftKey || event.ctrlKey || event.metaKey;
    selectEntry(row, base ?? (isSecond && selected && 'value' in selected ? selected : undefined));
  };
  return (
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
  );
}
