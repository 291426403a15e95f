import type { ComponentChildren, HTMLAttributes, RefObject, VNode } from 'preact';
import { useId, useLayoutEffect, useRef, useState } from 'preact/hooks';

const OVERSCAN = 12;
/** Chrome lays out nothing taller than 33 million device pixels. A longer list scrolls by more than a pixel per pixel. */
const TALLEST = 8_000_000;

interface WindowProps<Item> extends Omit<HTMLAttributes<HTMLDivElement>, 'children'> {
  items: readonly Item[];
  rowHeight: number;
  /** The row from which the keys move. It is brought into view whenever `currentKey` changes. */
  current: number;
  currentKey: unknown;
  /** Stay at the end as rows arrive, until the person scrolls up. */
  follow?: boolean;
  onMove: (index: number, event: KeyboardEvent) => void;
  /** For the keys that do not move. */
  onKeyDown?: (event: KeyboardEvent) => void;
  /** Draws a row, which must take the `id`. `drawn` is the rows in view. */
  children: (item: Item, index: number, id: string, drawn: readonly Item[]) => VNode;
}

type Scrolling = Pick<WindowProps<unknown>, 'rowHeight' | 'current' | 'currentKey' | 'follow'>;

interface Drawn {
  scroller: RefObject<HTMLDivElement | null>;
  onScroll: () => void;
  height: number;
  first: number;
  end: number;
  style: Record<string, string>;
}

/** Which rows are worth drawing. It is not given them: an effect would keep them alive after the log has let them go. */
function useScrolling(count: number, { rowHeight, current, currentKey, follow }: Scrolling): Drawn {
  const scroller = useRef<HTMLDivElement>(null);
  const [height, setHeight] = useState(innerHeight);
  const [, redraw] = useState(0);
  const position = useRef({ top: 0, atEnd: true }).current;
  const whole = Math.min(count * rowHeight, TALLEST);
  const speed = whole < TALLEST ? 1 : (count * rowHeight - height) / (whole - height);

  const onScroll = (): void => {
    const element = scroller.current;
    if (!element || element.scrollTop === position.top) return;
    // Rows may have arrived since our own scroll to the end, so only a move upwards leaves it.
    if (element.scrollTop + element.clientHeight >= element.scrollHeight - 2) position.atEnd = true;
    else if (element.scrollTop < position.top) position.atEnd = false;
    position.top = element.scrollTop;
    redraw((turn) => turn + 1);
  };

  useLayoutEffect(() => {
    const observer = new ResizeObserver(([entry]) => setHeight(entry?.contentRect.height ?? 0));
    if (scroller.current) observer.observe(scroller.current);
    return () => observer.disconnect();
  }, []);

  useLayoutEffect(() => {
    const element = scroller.current;
    if (!element || !follow) return;
    onScroll();
    if (!position.atEnd) return;
    element.scrollTop = whole;
    position.top = element.scrollTop;
  }, [count, height]);

  useLayoutEffect(() => {
    const element = scroller.current;
    if (!element || current < 0) return;
    const top = current * rowHeight;
    const lowest = (top + rowHeight - element.clientHeight) / speed;
    element.scrollTop = Math.min(Math.floor(top / speed), Math.max(element.scrollTop, Math.ceil(lowest)));
    position.atEnd = element.scrollTop + element.clientHeight >= element.scrollHeight - 2;
    onScroll();
  }, [currentKey]);

  const lowest = Math.max(whole - height, 0);
  const scrolled = follow && position.atEnd ? lowest : Math.min(position.top, lowest);
  const top = scrolled * speed;
  const first = Math.max(Math.floor(top / rowHeight) - OVERSCAN, Math.ceil((top - scrolled) / rowHeight));
  const end = Math.ceil((top + height) / rowHeight) + OVERSCAN;
  const style = { height: `${whole}px`, paddingTop: `${first * rowHeight - top + scrolled}px`, overflowY: 'clip' };
  return { scroller, onScroll, height, first, end, style };
}

/** Scrolls through rows of a fixed height, and draws only those in view. Lists and trees are built on it. */
export function RowWindow<Item>(props: WindowProps<Item>): VNode {
  const { items, rowHeight, current, currentKey, follow, onMove, onKeyDown, children, ...attributes } = props;
  const count = items.length;
  const id = useId();
  const { scroller, onScroll, height, first, end, style } = useScrolling(count, {
    rowHeight,
    current,
    currentKey,
    follow,
  });

  const onKey = (event: KeyboardEvent): void => {
    const page = Math.max(Math.floor(height / rowHeight) - 1, 1);
    const moves: Record<string, number | undefined> = {
      ArrowDown: current + 1,
      ArrowUp: current < 0 ? count - 1 : current - 1,
      PageDown: current + page,
      PageUp: current - page,
      Home: 0,
      End: count - 1,
    };
    const moved = moves[event.key];
    if (moved === undefined) return onKeyDown?.(event);
    event.preventDefault();
    onMove(Math.min(Math.max(moved, 0), count - 1), event);
  };

  const active = current >= first && current < end ? `${id}-${current}` : undefined;
  return (
    <div
      ref={scroller}
      aria-activedescendant={active}
      tabIndex={0}
      onScroll={onScroll}
      onKeyDown={onKey}
      {...attributes}
    >
      <div style={style}>
        {items.slice(first, end).map((item, at, drawn) => children(item, first + at, `${id}-${first + at}`, drawn))}
      </div>
    </div>
  );
}

export const ROW_HEIGHT = 21;

interface Props<Item> extends Pick<WindowProps<Item>, 'items' | 'follow'> {
  label: string;
  keyOf: (item: Item) => string | number;
  /** A row's content, laid out as a line of flex items. `drawn` is the rows in view. */
  children: (item: Item, drawn: readonly Item[]) => ComponentChildren;
  selected: Item | undefined;
  onSelect: (item: Item, event: MouseEvent | KeyboardEvent) => void;
  /** For a list in which several rows can be selected. `selected` is then the current one. */
  multiple?: { isSelected: (item: Item) => boolean; onKeyDown: (event: KeyboardEvent) => void };
  /** Further attributes of a row, such as its `data-` handles. */
  attributesOf?: (item: Item) => Record<string, string | boolean | undefined>;
  /** Be as tall as the rows, up to this many, instead of filling the parent. */
  maxRows?: number;
  /** Drawn in the list's place while it has no items. */
  empty?: ComponentChildren;
}

export function VirtualList<Item>(props: Props<Item>): VNode {
  const { label, items, keyOf, selected, onSelect, multiple, attributesOf, follow, maxRows } = props;
  if (items.length === 0) return <>{props.empty}</>;
  const current = selected === undefined ? -1 : items.lastIndexOf(selected);
  return (
    <RowWindow
      class="list"
      style={maxRows ? { flex: 'none', maxHeight: `${maxRows * ROW_HEIGHT}px` } : undefined}
      role="grid"
      aria-label={label}
      aria-multiselectable={multiple && true}
      aria-rowcount={items.length}
      items={items}
      rowHeight={ROW_HEIGHT}
      current={current}
      currentKey={selected === undefined || current < 0 ? undefined : keyOf(selected)}
      follow={follow}
      onMove={(index, event) => onSelect(items[index] as Item, event)}
      onKeyDown={multiple?.onKeyDown}
    >
      {(item, index, id, drawn) => (
        <div
          key={keyOf(item)}
          id={id}
          role="row"
          aria-rowindex={index + 1}
          class={index === current ? 'current' : undefined}
          aria-selected={multiple?.isSelected(item) ?? index === current}
          onClick={(event) => onSelect(item, event)}
          {...attributesOf?.(item)}
        >
          <div role="gridcell" class="line" style={{ height: `${ROW_HEIGHT}px` }}>
            {props.children(item, drawn)}
          </div>
        </div>
      )}
    </RowWindow>
  );
}
