import { type Foreign, guard, isObject, peekText } from './guard.ts';

const PREVIEW_ITEMS = 5;
const PREVIEW_LENGTH = 40;

export function tagOf(value: unknown): string {
  return Object.prototype.toString.call(value).slice('[object '.length, -1);
}

function brief(value: unknown): string {
  if (typeof value === 'string') return JSON.stringify(value.slice(0, PREVIEW_LENGTH));
  return isObject(value) ? tagOf(value) : String(value);
}

function preview<Item>(items: Iterable<Item>, show: (item: Item) => string): string {
  const shown: string[] = [];
  for (const item of items) {
    if (shown.length === PREVIEW_ITEMS) return `{${shown.join(', ')}, …}`;
    shown.push(show(item));
  }
  return `{${shown.join(', ')}}`;
}

function describeKind(value: Foreign, tag: string): string {
  if (tag === 'Map') {
    const map = value as unknown as Map<unknown, unknown>;
    return `Map(${map.size}) ${preview(map, ([key, item]) => `${brief(key)} => ${brief(item)}`)}`;
  }
  if (tag === 'Set') {
    const set = value as unknown as Set<unknown>;
    return `Set(${set.size}) ${preview(set, brief)}`;
  }
  if (tag === 'Error' || tag === 'DOMException') return `${String(value['name'])}: ${String(value['message'])}`;
  if (tag === 'RegExp') return RegExp.prototype.toString.call(value);
  if (typeof value['nodeName'] !== 'string') return tag;
  const id = peekText(value, 'id');
  return `<${value['nodeName'].toLowerCase()}${id ? `#${id}` : ''}>`;
}

export function isPartOfPage(value: Foreign): boolean {
  return 'nodeType' in value || tagOf(value) === 'Window';
}

/** A label for an object whose contents JSON cannot reach. Undefined for one that JSON can. */
export function opaqueLabel(value: Foreign): string | undefined {
  const tag = tagOf(value);
  if (tag === 'Object') return undefined;
  const opaque = /^(Map|Set|Error|DOMException)$/.test(tag) || isPartOfPage(value);
  return opaque || Object.keys(value).length === 0 ? (guard(() => describeKind(value, tag)) ?? tag) : undefined;
}

/** A label for undefined, a function or a symbol. */
export function omittedLabel(value: unknown): string {
  return typeof value === 'function' ? `ƒ ${peekText(value, 'name') ?? ''}()` : String(value);
}
