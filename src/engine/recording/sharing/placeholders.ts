// Turns the page's texts, addresses and JSON values into what may be shared. Only what is listed here stays.
import { childPointer, digList, digText, isRecord, membersOf, parseJson, pointerSteps } from '../../../common/json.ts';
import { getOrCreate } from '../../../common/maps.ts';
import { wordsOfName } from '../../../common/secret-names.ts';
import type { LogEvent } from '../../../events/events.ts';
import type { Mark, Snapshot } from '../../../events/values.ts';
import { valueOf } from '../../model/snapshots.ts';
import { objectsIn, parsedSchema } from '../../schema/source.ts';
import { DATA_KEYS, isProtocolKey, isProtocolWord, isStatus, PATH_WORDS } from './protocol-words.ts';

const ADDRESS = /^(?:([a-z][a-z\d+.-]*):)?(?:\/\/(?:[^/?#]*@)?([^/?#]*))?([^?#]*)(?:\?([^#]*))?(?:#(.*))?$/is;
const LOOPBACK = /^(?:localhost|127\.0\.0\.1|\[::1\])(?::\d+)?$/;
/** The part of a mark's label that names a kind of value, and says nothing of its contents. */
const KIND_LABEL = /^(?:undefined$|NaN$|-?Infinity$|\(circular\)$|(?:Map|Set|Symbol|Promise|Error|Blob|File)\b)/;
const UNNAMED: Record<Mark['kind'], string> = {
  omitted: 'a function',
  lossy: 'an object that JSON cannot see into',
  fatal: 'a BigInt, or a getter that threw',
  cut: 'cut',
};

/** `protocol`: a definition or an MCP message, whose fixed words stay. `data`: the page's own values. */
type Content = 'protocol' | 'data';

function toolsIn(event: LogEvent): unknown[] {
  if ('definition' in event) return [{ ...membersOf(valueOf(event.definition)), name: event.name }];
  const isList = event.type === 'mcp' && event.payload.json.includes('"inputSchema"');
  return isList ? digList(valueOf(event.payload), 'result', 'tools') : [];
}

/**
 * Equal values get one placeholder, such as `<text 3>`, and different values get different ones. They are numbered
 * in order of need, so none can be worked back to its value as a hash could.
 */
export class Placeholders {
  /** Every string of the page's that has been let through. */
  readonly stayed = new Set<string>();
  readonly #toolNames = new Set<string>();
  readonly #schemaKeys = new Set<string>();
  /** The words of the tools' names, such as `cart`, which may stay in an address. */
  readonly #nameWords = new Set<string>();
  readonly #ordinals = new Map<string, Map<unknown, number>>();

  /** Learns the names and schema keys of the tools in an event. All events come here before any is shared. */
  learn(event: LogEvent): void {
    for (const tool of toolsIn(event)) {
      const name = digText(tool, 'name') ?? '';
      this.#toolNames.add(name);
      for (const word of wordsOfName(name).split(' ')) this.#nameWords.add(word);
      const { inputSchema, outputSchema } = membersOf(tool);
      for (const { properties } of objectsIn([inputSchema, outputSchema].map(parsedSchema))) {
        for (const key of Object.keys(membersOf(properties))) this.#schemaKeys.add(key);
      }
    }
  }

  text(text: string): string {
    return text && `<text ${this.#ordinal('text', text)}>`;
  }

  /** For a number or a boolean. It is a text, so that it cannot pass for a real one. */
  scalar(value: unknown): string {
    return `<${typeof value} ${this.#ordinal(typeof value, value)}>`;
  }

  keep(text: string): string {
    if (text) this.stayed.add(text);
    return text;
  }

  word(text: string): string {
    return isProtocolWord(text) ? text : this.text(text);
  }

  toolName(name: string): string {
    return this.#toolNames.has(name) ? this.keep(name) : this.text(name);
  }

  /** Such as `https://host-1.invalid/api/cart/<text 4>?<text 5>`, which still parses as an address. */
  address(address: string): string {
    const [, scheme, host, path = '', query, fragment] = ADDRESS.exec(address) ?? [];
    const webHost = (name: string): string =>
      LOOPBACK.test(name) ? name : `host-${this.#ordinal('host', name)}.invalid`;
    const parts = [
      scheme && `${this.#pathPart(scheme)}:`,
      host !== undefined && `//${/^https?$/.test(scheme ?? '') ? webHost(host) : this.#pathPart(host)}`,
      path.replace(/[^/]+/g, (part) => this.#pathPart(part)),
      query !== undefined && `?${this.text(query)}`,
      fragment !== undefined && `#${this.text(fragment)}`,
    ];
    return parts.filter(Boolean).join('');
  }

  /** Where a pointer into a value leads in its shared copy. Without the value, an index cannot be told from a key. */
  pointer(pointer: string, original?: unknown): string {
    let holder = original;
    return pointerSteps(pointer).reduce((shared, step) => {
      const isIndex = Array.isArray(holder) && /^\d+$/.test(step);
      holder = typeof holder === 'object' && holder !== null ? Reflect.get(holder, step) : undefined;
      return childPointer(shared, isIndex ? step : this.#key(step));
    }, '');
  }

  snapshot({ json, marks, size, dropped }: Snapshot, content: Content): Snapshot {
    const original = parseJson(json);
    return {
      // What was not JSON is still not JSON.
      json: original === undefined ? this.text(json) : JSON.stringify(this.#value(original, content)),
      marks: marks?.map(({ path, kind, label }) => ({
        path: this.pointer(path, original),
        kind,
        label: KIND_LABEL.exec(label)?.[0] ?? UNNAMED[kind],
      })),
      size,
      dropped,
      shared: true,
    };
  }

  /** `key` is that of the member that holds the value, or the list that it is in. */
  #value(value: unknown, content: Content, key = ''): unknown {
    if (value === null || isStatus(key, value, content === 'protocol')) return value;
    if (Array.isArray(value)) return value.map((item) => this.#value(item, content, key));
    if (typeof value === 'string') return this.#string(value, content, key);
    if (!isRecord(value)) return this.scalar(value);
    const members = Object.entries(value).map(([name, item]) => {
      // A schema's `properties` may name a parameter `data` or `default`.
      const isData = DATA_KEYS.has(name) && key !== 'properties';
      return [this.#key(name), this.#value(item, isData ? 'data' : content, name)];
    });
    return Object.fromEntries(members);
  }

  #string(text: string, content: Content, key: string): string {
    const inner = /^\s*[[{]/.test(text) ? parseJson(text) : undefined;
    if (inner !== undefined) return JSON.stringify(this.#value(inner, content));
    if (content === 'data') return this.text(text);
    if (key === 'name') return this.toolName(text);
    if (key === 'uri' || key === 'uriTemplate') return this.address(text);
    return key === 'required' ? this.#key(text) : this.word(text);
  }

  #key(key: string): string {
    if (this.#schemaKeys.has(key)) return this.keep(key);
    return isProtocolKey(key) ? key : this.text(key);
  }

  #pathPart(part: string): string {
    if (PATH_WORDS.has(part)) return part;
    return this.#nameWords.has(part) || this.#toolNames.has(part) ? this.keep(part) : this.text(part);
  }

  #ordinal(kind: string, value: unknown): number {
    const ordinals = getOrCreate(this.#ordinals, kind, () => new Map());
    return getOrCreate(ordinals, value, () => ordinals.size + 1);
  }
}
