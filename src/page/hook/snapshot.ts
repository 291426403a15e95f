import { childPointer, VALUE_DEPTH } from '../../common/json.ts';
import { clip } from '../../common/text.ts';
import { TEXT_LENGTH, VALUE_MARKS, VALUE_SIZE } from '../../events/limits.ts';
import type { Mark, Snapshot } from '../../events/values.ts';
import { type Foreign, guard, isObject, peek, peekText } from './guard.ts';
import { apply, getOwnPropertyDescriptor, stringify } from './natives.ts';

/** Past the size limit, values are only measured. Measuring stops here, and the size is then a lower bound. */
const MEASURED_VALUES = 2_000_000;
const LABEL_LENGTH = 300;

/** Text that an event can hold. */
export function limitText(text: string): string {
  return clip(text, TEXT_LENGTH);
}

function isBoxed(value: object): boolean {
  return value instanceof Number || value instanceof String || value instanceof Boolean || value instanceof BigInt;
}

const dateToJson: unknown = Reflect.get(Date.prototype, 'toJSON');

/**
 * `once`: runs each getter and `toJSON` once, as JSON.stringify does. `never`: marks them as cut.
 * `freely`: may run them again, which lets the browser write whatever needs no mark, several times quicker.
 */
type GetterPolicy = 'once' | 'never' | 'freely';

/** Writes what JSON.stringify would, but marks and carries on where that would lose something or throw. */
class Copier {
  readonly marks: Mark[] = [];
  size = 0;
  isCut = false;
  hasSkippedCode = false;
  #measured = 0;
  #screened = 0;
  readonly #limit: number;
  readonly #getters: GetterPolicy;
  readonly #path: (string | number)[] = [];
  readonly #ancestors: object[] = [];

  constructor(limit: number, getters: GetterPolicy) {
    this.#limit = limit;
    this.#getters = getters;
  }

  /** The JSON of `holder[key]`, or undefined where JSON has none. */
  copy(holder: Foreign, key: string | number): string | undefined {
    const depth = this.#ancestors.length;
    const steps = this.#path.length;
    try {
      if (this.#getters === 'never' && getOwnPropertyDescriptor(holder, key)?.get) return this.#skipCode();
      return this.#value(holder[key], key);
    } catch (error) {
      this.#ancestors.length = depth;
      this.#path.length = steps;
      const message = peek(error, 'message');
      return this.#standIn('fatal', `(reading threw${typeof message === 'string' ? `: ${message}` : ''})`, 'null');
    }
  }

  mark(kind: Mark['kind'], label: string): void {
    // The last two places are kept for the marks that change what a value means as a whole.
    const kept = (kind === 'fatal' || kind === 'cut') && !this.marks.some((mark) => mark.kind === kind);
    if (this.isCut || (this.marks.length >= VALUE_MARKS - 2 && !kept)) return;
    // Not with `reduce`, which Prototype.js 1.6.0 replaces with a function that does something else.
    const path = this.#path.map((step) => childPointer('', step)).join('');
    this.marks.push({ path: limitText(path), kind, label: clip(label, LABEL_LENGTH) });
  }

  #emit(json: string): string {
    this.size += json.length;
    return json;
  }

  #standIn(kind: Mark['kind'], label: string, json: string): string {
    this.mark(kind, label);
    return this.#emit(json);
  }

  #skipCode(): string {
    this.hasSkippedCode = true;
    return this.#standIn('cut', 'made by a getter or toJSON, which was not run', 'null');
  }

  #cut(label: string): void {
    this.mark('cut', label);
    this.isCut = true;
  }

  #value(given: unknown, key: string | number): string | undefined {
    let value = given;
    if ((typeof value === 'object' && value !== null) || typeof value === 'bigint') {
      // An input's list is still a list on a page that gives every array a `toJSON`.
      const isPlainList =
        this.#getters === 'never' &&
        Array.isArray(value) &&
        Object.getPrototypeOf(value) === Array.prototype &&
        !Object.hasOwn(value, 'toJSON');
      const toJSON = isPlainList ? undefined : (value as Foreign)['toJSON'];
      const isPageCode = typeof toJSON === 'function' && toJSON !== dateToJson;
      if (isPageCode && this.#getters === 'never') return this.#skipCode();
      if (typeof toJSON === 'function') value = apply(toJSON, value, [String(key)]);
      if (typeof value === 'object' && value !== null && isBoxed(value)) value = value.valueOf();
    }
    switch (typeof value) {
      case 'string':
        return this.#string(value);
      case 'boolean':
        return this.#emit(String(value));
      case 'number':
        return Number.isFinite(value) ? this.#emit(String(value)) : this.#standIn('lossy', String(value), 'null');
      case 'bigint':
        return this.#standIn('fatal', `${value}n`, 'null');
      case 'object':
        return value === null ? this.#emit('null') : this.#object(value as Foreign);
      default:
        this.mark('omitted', omittedLabel(value));
        return undefined;
    }
  }

  #string(value: string): string {
    const room = Math.max(this.#limit - this.size, 0);
    const json = this.#emit(stringify(value));
    if (json.length <= room || this.isCut) return json;
    this.#cut(`cut from ${value.length} characters`);
    let kept = value.slice(0, room);
    // Escapes make the JSON longer than the text.
    for (let over = stringify(kept).length - room; over > 0 && kept; over = stringify(kept).length - room) {
      kept = kept.slice(0, Math.floor((kept.length * room) / (room + over)));
    }
    return stringify(kept);
  }

  /** Whether JSON holds all of a value, within so many levels. */
  #needsNoMark(value: unknown, levels: number): boolean {
    if (typeof value !== 'object')
      return typeof value === 'string' || typeof value === 'boolean' || Number.isFinite(value);
    if (value === null) return true;
    if (levels === 0 || ++this.#screened > MEASURED_VALUES) return false;
    if (Array.isArray(value)) {
      for (let index = 0; index < value.length; index++) if (!this.#needsNoMark(value[index], levels - 1)) return false;
      return true;
    }
    if (Object.getPrototypeOf(value) !== Object.prototype) return value instanceof Date;
    for (const key in value) if (!this.#needsNoMark((value as Foreign)[key], levels - 1)) return false;
    return true;
  }

  #quickly(value: Foreign): string | undefined {
    if (this.isCut || !this.#needsNoMark(value, VALUE_DEPTH - this.#ancestors.length)) return undefined;
    const json = stringify(value);
    return this.size + json.length <= this.#limit ? this.#emit(json) : undefined;
  }

  #object(value: Foreign): string {
    const whole = this.#getters === 'freely' ? guard(() => this.#quickly(value)) : undefined;
    if (whole !== undefined) return whole;
    if (this.#ancestors.includes(value)) return this.#standIn('fatal', '(circular)', 'null');
    if (this.#ancestors.length >= VALUE_DEPTH) return this.#standIn('cut', `cut at ${VALUE_DEPTH} levels`, 'null');
    const isArray = Array.isArray(value);
    const label = isArray ? undefined : opaqueLabel(value);
    // A framework hangs its whole tree on a node, which is no use to copy.
    if (label !== undefined && isPartOfPage(value)) return this.#standIn('lossy', label, '{}');
    if (label !== undefined) this.mark('lossy', label);

    const keys = isArray ? undefined : Object.keys(value);
    const length = keys ? keys.length : Number(value['length']);
    let json = '';
    let separator = '';
    this.size += 2;
    this.#ancestors.push(value);
    for (let index = 0; index < length; index++) {
      const key = keys?.[index] ?? index;
      const name = keys ? `${stringify(key)}:` : '';
      if (this.size + name.length > this.#limit && !this.isCut) this.#cut(`cut after ${index} of ${length} entries`);
      const measuring = this.isCut;
      if (measuring && ++this.#measured > MEASURED_VALUES) break;
      const prefix = separator + name;
      this.size += prefix.length;
      this.#path.push(key);
      const item = this.copy(value, key) ?? (keys ? undefined : this.#emit('null'));
      this.#path.pop();
      if (item === undefined) this.size -= prefix.length;
      else {
        separator = ',';
        if (!measuring) json += prefix + item;
      }
    }
    this.#ancestors.pop();
    return keys ? `{${json}}` : `[${json}]`;
  }
}

/** Copies a value as it is now. Never throws. */
export function snapshot(value: unknown, limit = VALUE_SIZE, getters: GetterPolicy = 'once'): Snapshot {
  const copier = new Copier(limit, getters);
  const copy: Snapshot = { json: guard(() => copier.copy({ '': value }, '')) ?? 'null' };
  // Reading a character flattens V8's chain of concatenated pieces, which weighs several times the text.
  copy.json.charCodeAt(0);
  if (copier.marks.length > 0) copy.marks = copier.marks;
  if (copier.isCut) copy.size = copier.size;
  return copy;
}

/** Whether writing a value as JSON would run a getter or a `toJSON`. */
export function holdsPageCode(value: unknown, limit: number): boolean {
  const copier = new Copier(limit, 'never');
  guard(() => copier.copy({ '': value }, ''));
  return copier.hasSkippedCode;
}

/** The runtime is about to read the same input, and a getter that counts must give it what it would have. */
export function snapshotInput(input: unknown): Snapshot {
  return snapshot(input, VALUE_SIZE, 'never');
}

/** A resource's value, which is often large, and which its page expects to be read at any time. */
export function snapshotState(state: unknown): Snapshot {
  return snapshot(state, VALUE_SIZE, 'freely');
}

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

function isPartOfPage(value: Foreign): boolean {
  return 'nodeType' in value || tagOf(value) === 'Window';
}

/** A label for an object whose contents JSON cannot reach. Undefined for one that JSON can. */
function opaqueLabel(value: Foreign): string | undefined {
  const tag = tagOf(value);
  if (tag === 'Object') return undefined;
  const opaque = /^(Map|Set|Error|DOMException)$/.test(tag) || isPartOfPage(value);
  return opaque || Object.keys(value).length === 0 ? (guard(() => describeKind(value, tag)) ?? tag) : undefined;
}

/** A label for undefined, a function or a symbol. */
function omittedLabel(value: unknown): string {
  return typeof value === 'function' ? `ƒ ${peekText(value, 'name') ?? ''}()` : String(value);
}
