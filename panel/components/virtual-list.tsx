import type { ComponentChildren, RefObject, VNode } from 'preact';
import { useId, useLayoutEffect, useRef, useState } from 'preact/hooks';

const OVERSCAN = 12;
/** Chrome lays out nothing taller than 33 million device pixels. A longer list scrolls by more than a pixel per pixel. */
const TALLEST = 8_000_000;

interface WindowOptions {
  count: number;
  rowHeight: number;
  /** The row to bring into view whenever `revealKey` changes. */
  reveal: number;
  revealKey: unknown;
  /** Stay at the end as rows arrive, until the person scrolls up. */
  follow?: boolean;
}

interface RowWindow {
  scroller: RefObject<HTMLDivElement | null>;
  first: number;
  end: number;
  /** How many rows fit. */
  page: number;
  onScroll: () => void;
  /** For the element that holds the drawn rows. */
  style: Record<string, string>;
}

/** Which rows of a fixed-height list are worth drawing. */
export function useWindow({ count, rowHeight, reveal, revealKey, follow = false }: WindowOptions): RowWindow {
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
    if (!element || reveal < 0) return;
    const top = reveal * rowHeight;
    const lowest = (top + rowHeight - element.clientHeight) / speed;
    element.scrollTop = Math.min(Math.floor(top / speed), Math.max(element.scrollTop, Math.ceil(lowest)));
    position.atEnd = element.scrollTop + element.clientHeight >= element.scrollHeight - 2;
    onScroll();
  }, [revealKey]);

  const lowest = Math.max(whole - height, 0);
  const scrolled = follow && position.atEnd ? lowest : Math.min(position.top, lowest);
  const top = scrolled * speed;
  const first = Math.max(Math.floor(top / rowHeight) - OVERSCAN, Math.ceil((top - scrolled) / rowHeight));
  return {
    scroller,
    first,
    end: Math.min(Math.ceil((top + height) / rowHeight) + OVERSCAN, count),
    page: Math.max(Math.floor(height / rowHeight) - 1, 1),
    onScroll,
    style: { height: `${whole}px`, paddingTop: `${first * rowHeight - top + scrolled}px`, overflowY: 'clip' },
  };
}

/** Where a key moves the selection, or undefined for a key that does not. */
export function indexAfterKey(key: string, index: number, count: number, page: number): number | undefined {
  const moves: Record<string, number | undefined> = {
    ArrowDown: index + 1,
    ArrowUp: index < 0 ? count - 1 : index - 1,
    PageDown: index + page,
    PageUp: index - page,
    Home: 0,
    End: count - 1,
  };
  const moved = moves[key];
  return moved === undefined ? undefined : Math.min(Math.max(moved, 0), count - 1);
}

export const ROW_HEIGHT = 21;

interface Props<Item> {
  label: string;
  items: readonly Item[];
  keyOf: (item: Item) => string | number;
  /** A row's content, laid out as a line of flex items. `drawn` is the rows in view. */
  children: (item: Item, drawn: readonly Item[]) => ComponentChildren;
  selected: Item | undefined;
  onSelect: (item: Item, event: MouseEvent | KeyboardEvent) => void;
  /** For a list in which several rows can be selected. `selected` is then the current one. */
  multiple?: { isSelected: (item: Item) => boolean; onKeyDown: (event: KeyboardEvent) => void };
  /** Further attributes of a row, such as its `data-` handles. */
  attributesOf?: (item: Item) => Record<string, string | boolean | undefined>;
  /** Stay at the end as rows arrive, until the person scrolls up. */
  follow?: boolean;
  /** Be as tall as the rows, up to this many, instead of filling the parent. */
  maxRows?: number;
  /** Drawn in the list's place while it has no items. */
  empty?: ComponentChildren;
}

export function VirtualList<Item>(props: Props<Item>): VNode {
  return props.items.length > 0 ? <Rows {...props} /> : <>{props.empty}</>;
}

function Rows<Item>(props: Props<Item>): VNode {
  const { label, items, keyOf, selected, onSelect, attributesOf, follow, maxRows } = props;
  const id = useId();
  const count = items.length;
  const index = selected === undefined ? -1 : items.lastIndexOf(selected);
  const revealKey = selected === undefined || index < 0 ? undefined : keyOf(selected);
  const rows = useWindow({ count, rowHeight: ROW_HEIGHT, reveal: index, revealKey, follow });
  const { scroller, first, end, page, onScroll, style } = rows;

  const onKeyDown = (event: KeyboardEvent): void => {
    const item = items[indexAfterKey(event.key, index, count, page) ?? -1];
    if (item === undefined) return props.multiple?.onKeyDown(event);
    event.preventDefault();
    onSelect(item, event);
  };

  return (
    <div
      ref={scroller}
      class="list"
      style={maxRows ? { flex: 'none', maxHeight: `${maxRows * ROW_HEIGHT}px` } : undefined}
      role="grid"
      aria-label={label}
      aria-multiselectable={props.multiple && true}
      aria-rowcount={count}
      aria-activedescendant={index >= first && index < end ? `${id}-${index}` : undefined}
      tabIndex={0}
      onScroll={onScroll}
      onKeyDown={onKeyDown}
    >
      <div role="rowgroup" style={style}>
        {items.slice(first, end).map((item, offset, drawn) => (
          <div
            key={keyOf(item)}
            id={`${id}-${first + offset}`}
            role="row"
            aria-rowindex={first + offset + 1}
            class={first + offset === index ? 'current' : undefined}
            aria-selected={props.multiple?.isSelected(item) ?? first + offset === index}
            onClick={(event) => onSelect(item, event)}
            {...attributesOf?.(item)}
          >
            <div role="gridcell" class="line" style={{ height: `${ROW_HEIGHT}px` }}>
              {props.children(item, drawn)}
            </div>
          </div>
        ))}
      </div>
    </div>
  );
}
