import { childPointer, scalarText } from '../../src/common/json.ts';
import { clip } from '../../src/common/text.ts';
import { StandIn } from '../../src/engine/model/snapshots.ts';

/** Small containers near the top start open. */
const OPEN_DEPTH = 3;
const OPEN_MEMBERS = 12;
/** The items of a longer array read better as one line each. */
const OPEN_ITEMS = 2;
const PREVIEW_MEMBERS = 5;

/** One visible line of a tree. */
export interface JsonNode {
  key: string | number;
  value: unknown;
  parent: JsonNode | undefined;
  depth: number;
  /** Absent for a value with nothing inside. */
  open?: boolean;
}

export function isContainer(value: unknown): value is Record<string, unknown> {
  return typeof value === 'object' && value !== null && !(value instanceof StandIn);
}

export function pointerOf({ key, parent }: JsonNode): string {
  return parent ? childPointer(pointerOf(parent), key) : '';
}

/**
 * The lines on show. The top container has no line of its own. `toggled` says by pointer what is open, and gains
 * whatever starts open, so that it stays so when it grows.
 */
export function visibleNodes(root: unknown, toggled: Map<string, boolean>): JsonNode[] {
  const nodes: JsonNode[] = [];
  const visit = (parent: JsonNode, pointer: string): void => {
    const container = parent.value as Record<string, unknown>;
    const keys = Array.isArray(container) ? [...container.keys()] : Object.keys(container);
    const startsOpen =
      parent.depth < OPEN_DEPTH && keys.length <= (Array.isArray(container) ? OPEN_ITEMS : OPEN_MEMBERS);
    for (const key of keys) {
      const node: JsonNode = { key, value: container[key], parent, depth: parent.depth + 1 };
      nodes.push(node);
      if (!isContainer(node.value)) continue;
      const members = Array.isArray(node.value) ? node.value.length : Object.keys(node.value).length;
      if (members === 0) continue;
      const chosen = toggled.size > 0 ? toggled.get(childPointer(pointer, key)) : undefined;
      node.open = chosen ?? (startsOpen && members <= OPEN_MEMBERS);
      if (!node.open) continue;
      toggled.set(childPointer(pointer, key), true);
      visit(node, childPointer(pointer, key));
    }
  };
  visit({ key: '', value: root, parent: undefined, depth: 0 }, '');
  return nodes;
}

/** A value on one line, such as `{id: "mug", tags: […]}`. */
export function preview(value: unknown, nested = false): string {
  if (value instanceof StandIn) return `‹${clip(value.label, 80)}›`;
  if (typeof value === 'string') return JSON.stringify(clip(value, nested ? 40 : 300));
  if (!isContainer(value)) return scalarText(value) ?? String(value);
  const isArray = Array.isArray(value);
  const keys = isArray ? [...value.slice(0, PREVIEW_MEMBERS + 1).keys()].map(String) : Object.keys(value);
  const shown = keys.slice(0, nested ? 0 : PREVIEW_MEMBERS);
  const members = shown.map((key) => `${isArray ? '' : `${clip(key, 40)}: `}${preview(value[key], true)}`);
  const inside = [...members, ...(keys.length > shown.length ? ['…'] : [])].join(', ');
  return isArray ? `[${inside}]` : `{${inside}}`;
}
