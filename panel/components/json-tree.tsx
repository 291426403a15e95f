import type { VNode } from 'preact';
import { useMemo, useState } from 'preact/hooks';
import { VALUE_DEPTH } from '../../src/common/json.ts';
import { clip, formatNumber, formatSize, megabytes } from '../../src/common/text.ts';
import { reveal, StandIn } from '../../src/engine/model/snapshots.ts';
import { VALUE_SIZE } from '../../src/events/limits.ts';
import type { Snapshot } from '../../src/events/values.ts';
import { isContainer, type JsonNode, pointerOf, preview, visibleNodes } from './json-nodes.ts';
import { LongText, Section } from './parts.tsx';
import { RowWindow } from './virtual-list.tsx';
import './json-tree.css';

const LINE_HEIGHT = 17;
const MAX_LINES = 24;
/** A string longer than this may not fit its line, so selecting it shows it whole. */
const SHORT_STRING = 40;

/** A value on one line, coloured by its type. */
export function Token({ value }: { value: unknown }): VNode {
  const type = value instanceof StandIn ? 'stand-in' : value === null ? 'null' : typeof value;
  return <span class={`token ${type} ellipsis`}>{preview(value)}</span>;
}

interface TreeProps {
  value: unknown;
  label: string;
  /** Lines for which this gives a key flash, and flash again when the key changes. */
  flashOf?: (pointer: string, isOpen: boolean) => string | number | undefined;
  /** What is open, by pointer, for a tree whose expansion should outlive it. It is changed in place. */
  expansion?: Map<string, boolean>;
}

function Branches({ value, label, flashOf, expansion }: TreeProps): VNode {
  const [toggled] = useState(() => expansion ?? new Map<string, boolean>());
  const [toggles, setToggles] = useState(0);
  const [cursor, setCursor] = useState(-1);
  const nodes = useMemo(() => visibleNodes(value, toggled), [value, toggles]);
  const current = nodes[cursor];

  const toggle = (node: JsonNode): void => {
    if (node.open === undefined) return;
    toggled.set(pointerOf(node), !node.open);
    setToggles(toggles + 1);
  };
  const onKeyDown = (event: KeyboardEvent): void => {
    if (current && ['Enter', ' ', current.open ? 'ArrowLeft' : 'ArrowRight'].includes(event.key)) toggle(current);
    else if (current?.parent?.parent && event.key === 'ArrowLeft') setCursor(nodes.indexOf(current.parent));
    else return;
    event.preventDefault();
  };
  const drawLine = (node: JsonNode, index: number, id: string): VNode => {
    const pointer = pointerOf(node);
    const flash = flashOf?.(pointer, node.open === true);
    const onClick = (): void => {
      setCursor(index);
      toggle(node);
    };
    return (
      <div
        key={pointer}
        id={id}
        style={{ height: `${LINE_HEIGHT}px`, paddingLeft: `${node.depth * 12}px` }}
        role="treeitem"
        aria-level={node.depth}
        aria-expanded={node.open}
        aria-selected={node === current}
        onClick={onClick}
      >
        {/* Only this is replaced to flash again, so a click on a line that keeps changing still lands. */}
        {flash !== undefined && <span key={flash} class="flash" />}
        <span class="token key">{clip(String(node.key), 60) || '""'}</span>
        {': '}
        {Array.isArray(node.value) && node.value.length > 0 && (
          <span class="muted">({formatNumber(node.value.length)}) </span>
        )}
        {!node.open && <Token value={node.value} />}
      </div>
    );
  };

  return (
    <div class="stack">
      <RowWindow
        class="tree code"
        style={{ maxHeight: `${MAX_LINES * LINE_HEIGHT}px` }}
        role="tree"
        aria-label={label}
        items={nodes}
        rowHeight={LINE_HEIGHT}
        current={cursor}
        currentKey={cursor}
        onMove={setCursor}
        onKeyDown={onKeyDown}
      >
        {drawLine}
      </RowWindow>
      {typeof current?.value === 'string' && current.value.length > SHORT_STRING && (
        <div class="notice">
          <LongText key={cursor} text={current.value} />
        </div>
      )}
    </div>
  );
}

/** Any JSON value, with stand-ins. It keeps what is open as the value changes. */
export function JsonTree(props: TreeProps): VNode {
  const { value } = props;
  if (typeof value === 'string' && value.length > SHORT_STRING) return <LongText text={value} tone="token string" />;
  const hasMembers = isContainer(value) && (Array.isArray(value) ? value : Object.keys(value)).length > 0;
  if (hasMembers) return <Branches {...props} />;
  const flash = props.flashOf?.('', false);
  return (
    <div class="code tree-leaf">
      {flash !== undefined && <span key={flash} class="flash" />}
      <Token value={value} />
    </div>
  );
}

/** Says so when a limit kept part of a captured value out. */
export function CutNotice({ snapshot }: { snapshot: Snapshot }): VNode | null {
  const cut = snapshot.marks?.find((mark) => mark.kind === 'cut');
  if (!cut) return null;
  const size = snapshot.size === undefined ? '' : ` Its true size is ${formatSize(snapshot.size)}.`;
  return (
    <p class="notice warning">
      This value was not captured whole ({cut.label}).{size} The limit is {megabytes(VALUE_SIZE)} and {VALUE_DEPTH}{' '}
      levels.
    </p>
  );
}

/** A captured page value. */
export function SnapshotView({ snapshot, label }: { snapshot: Snapshot; label: string }): VNode {
  const value = useMemo(() => reveal(snapshot), [snapshot, snapshot.dropped]);
  return (
    <>
      <CutNotice snapshot={snapshot} />
      <JsonTree value={value} label={label} />
    </>
  );
}

/** A captured page value under a heading. Nothing is drawn without one. */
export function SnapshotSection({ title, snapshot }: { title: string; snapshot: Snapshot | undefined }): VNode | null {
  if (!snapshot) return null;
  return (
    <Section title={title}>
      <SnapshotView snapshot={snapshot} label={title} />
    </Section>
  );
}
