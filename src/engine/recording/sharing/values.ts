import { childPointer, isRecord, parseJson, pointerSteps } from '../../../common/json.ts';
import type { Mark, Snapshot } from '../../../events/values.ts';
import { eraOf } from '../../mcp/versions.ts';
import { sizeOf, valueOf } from '../../model/snapshots.ts';
import { isName, shareAddress } from './addresses.ts';
import { Placeholders } from './placeholders.ts';
import type { Published } from './published.ts';

const RESERVED_KEY = /^io\.modelcontextprotocol\/[a-zA-Z]{1,24}$/;
const JSON_STRING = /"[^"\\]*(?:\\.[^"\\]*)*"/g;
const MIME_TYPE = /^(?:text|application|image|audio|video)\/[a-z\d.+-]{1,40}$/;
/** The part of a mark's label that names a kind of value, and says nothing of its contents. */
const KIND_LABEL =
  /^(?:(?:undefined|NaN|-?Infinity|\(circular\)|cut (?:at|from|after) [\d ]+(?:of \d+ )?(?:levels|characters|entries))$|(?:Map|Set)\(\d+\)|(?:Symbol|Promise|Window|ArrayBuffer|Blob|File)\b|[A-Za-z]{0,20}Error(?=:))/;
const UNNAMED: Record<Mark['kind'], string> = {
  omitted: 'a function',
  lossy: 'an object that JSON cannot see into',
  fatal: 'a BigInt, or a getter that threw',
  cut: 'cut',
};

export function isVersion(text: string): boolean {
  return eraOf(text) !== undefined;
}

/** Members of MCP messages that describe the message. The Protocol view's checks read them. */
function isProtocolDetail(holder: Record<string, unknown>, key: string): boolean {
  const value = holder[key];
  if (typeof value === 'number') {
    if (key === 'code') return Number.isInteger(value) && value >= -32_768 && value <= -32_000;
    return key === 'progress' && 'progressToken' in holder;
  }
  if (typeof value !== 'string') return false;
  return key === 'mimeType' ? MIME_TYPE.test(value) : key.endsWith('protocolVersion') && isVersion(value);
}

/** Replaces what is inside JSON values, and keeps their shape and size. */
export class SharedValues {
  readonly placeholders: Placeholders;
  readonly #published: Published;
  readonly #resourceUris: Set<string>;

  constructor(published: Published) {
    this.placeholders = new Placeholders(published);
    this.#published = published;
    this.#resourceUris = new Set([...published.resourceUris.values()].flatMap((uris) => [...uris]));
  }

  value(value: unknown): unknown {
    if (typeof value === 'string') return this.#string(value);
    if (typeof value === 'number') return this.placeholders.number(value);
    if (Array.isArray(value)) return value.map((item) => this.value(item));
    if (!isRecord(value)) return value;
    return Object.fromEntries(
      Object.keys(value).map((key) => [
        this.#key(key),
        isProtocolDetail(value, key) ? value[key] : this.value(value[key]),
      ]),
    );
  }

  /** A tool's name, or one text of its definition. It is kept unless it quotes what was typed. */
  published(text: string): string {
    return this.#published.quotesInput(text) ? this.placeholders.text(text) : text;
  }

  definition(snapshot: Snapshot): Snapshot {
    const json = snapshot.json.replace(JSON_STRING, (written) => {
      const text = String(parseJson(written));
      return this.#published.quotesInput(text) ? JSON.stringify(this.placeholders.text(text)) : written;
    });
    return { ...snapshot, json };
  }

  /** Where a pointer into `original` leads in its shared copy. */
  pointer(pointer: string, original: unknown): string {
    let holder = original;
    return pointerSteps(pointer).reduce((shared, step) => {
      const isIndex = Array.isArray(holder) && /^\d+$/.test(step);
      holder = typeof holder === 'object' && holder !== null ? Reflect.get(holder, step) : undefined;
      return childPointer(shared, isIndex ? step : this.#key(step));
    }, '');
  }

  /** A value that `isFit` turns down once replaced is dropped. Its size stays. */
  snapshot(snapshot: Snapshot, isFit?: (original: unknown, shared: unknown) => boolean): Snapshot {
    const original = valueOf(snapshot);
    const shared = this.value(original);
    const marks = snapshot.marks?.map(({ path, kind, label }) => ({
      path: this.pointer(path, original),
      kind,
      label: KIND_LABEL.exec(label)?.[0] ?? UNNAMED[kind],
    }));
    // A body that was not JSON is still not JSON.
    if (original === undefined && snapshot.size === undefined) return { json: this.placeholders.text(snapshot.json) };
    if (original === undefined || isFit?.(original, shared) === false) {
      return { json: '', marks, size: sizeOf(snapshot), dropped: true };
    }
    // Spaces make up for escapes and digits that have gone.
    return { json: JSON.stringify(shared).padEnd(snapshot.json.length), marks, size: snapshot.size };
  }

  #string(text: string): string {
    if (this.#published.values.has(text)) return text;
    if (this.#resourceUris.has(text)) return shareAddress(text, this.placeholders);
    const inner = /^\s*[[{]/.test(text) ? parseJson(text) : undefined;
    return inner === undefined ? this.placeholders.text(text) : JSON.stringify(this.value(inner)).padEnd(text.length);
  }

  #key(key: string): string {
    return this.#published.keys.has(key) || isName(key, this.placeholders) || RESERVED_KEY.test(key)
      ? key
      : this.placeholders.text(key);
  }
}
