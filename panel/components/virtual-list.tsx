import type { ComponentChildren, VNode } from 'preact';
import { useId } from 'preact/hooks';
import { indexAfterKey, useWindow } from './use-window.ts';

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
}

export function VirtualList<Item>(props: Props<Item>): VNode {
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
