import { visit } from 'jsonc-parser';
import type { Path } from '../../../common/diff.ts';
import { scanValue, type SyntaxFault, TEXT_DEPTH, visitStrictly } from '../../../common/json-syntax.ts';
import { dig, isRecord } from '../../../common/json.ts';
import { clip, quote } from '../../../common/text.ts';
import { error } from '../faults.ts';
import { MESSAGE_FAULTS } from '../limits.ts';
import { looksLikeJson } from '../rules/shape.ts';
import type { Direction, Fault, Message } from '../types.ts';

/** For text that follows a whole value and can only have been meant as a part of it. */
export function leftoverFault(rest: string): Fault | undefined {
  const found = `Found: ${clip(rest.trim(), 40)}`;
  if (/^[}\]]/.test(rest)) {
    return error('syntax', [], 'A closing bracket has nothing to close', 'Remove it, or add its opening one.', found);
  }
  if (!rest.startsWith(',')) return undefined;
  const fix = 'Put no comma between messages. If the message goes on, a bracket before this closed it too soon.';
  return error('syntax', [], 'A comma follows the end of the message', fix, found);
}

/** The first fault in a text that JSON.parse refused. */
function syntaxFault(json: string): Fault {
  const { title, fix, offset } = visitStrictly(json, {}) as SyntaxFault;
  const found = json.slice(offset, offset + 41).split(/[\r\n]/, 1)[0];
  const fault = error('syntax', [], title, fix, found ? `Found: ${clip(found, 40)}` : undefined);
  return { ...fault, offset: Math.min(offset, json.trimEnd().length) };
}

/** Each repeated key in valid JSON, at its second place. */
function duplicateKeys(json: string): Fault[] {
  const faults: Fault[] = [];
  const open: Set<string>[] = [];
  visit(json, {
    onObjectBegin: () => void open.push(new Set()),
    onObjectEnd: () => void open.pop(),
    onObjectProperty(key, offset, _length, _line, _column, path) {
      if (open.at(-1)?.has(key) && faults.length < MESSAGE_FAULTS) {
        const fix = 'Keep one copy. Parsers disagree on which of the two counts.';
        const detail = `${quote(key)} is repeated, and JSON.parse keeps only the last value.`;
        faults.push({ ...error('duplicate-key', path(), 'An object has the same key twice', fix, detail), offset });
      }
      open.at(-1)?.add(key);
    },
  });
  return faults;
}

/** One would-be message from a JSON text. `value` is undefined if the text could not be read. */
export type Part = Pick<Message<unknown>, 'root' | 'decoded' | 'direction' | 'faults'> & { value: unknown };

export interface DecodeOptions {
  allowsBatch: boolean;
  /** Called for each postMessage envelope. Without it, an envelope is taken for a message. */
  onEnvelope?: () => void;
}

export function tooDeep(offset: number): Fault {
  const title = `The JSON is nested deeper than the limit of ${TEXT_DEPTH} levels`;
  return { ...error('too-deep', [], title, 'Check a message with less nesting.'), offset };
}

function countMembers(value: unknown): number {
  if (typeof value !== 'object' || value === null) return 0;
  const items: unknown[] = Array.isArray(value) ? value : Object.values(value);
  let count = items === value ? 0 : items.length;
  for (const item of items) count += countMembers(item);
  return count;
}

function parse(json: string): { value: unknown; faults: Fault[] } {
  const { members, tooDeepAt } = scanValue(json, 0);
  if (tooDeepAt !== undefined) return { value: undefined, faults: [tooDeep(tooDeepAt)] };
  try {
    const value: unknown = JSON.parse(json);
    // Counting is much cheaper than finding, and nearly every message has none to find.
    return { value, faults: countMembers(value) === members ? [] : duplicateKeys(json) };
  } catch {
    return { value: undefined, faults: [syntaxFault(json)] };
  }
}

function directionOf(envelope: unknown): Direction | undefined {
  const direction = dig(envelope, 'direction');
  const isEnvelope = isRecord(envelope) && 'payload' in envelope && !('jsonrpc' in envelope);
  return isEnvelope && (direction === 'client-to-server' || direction === 'server-to-client') ? direction : undefined;
}

function* unwrap(part: Part, options: DecodeOptions, inBatch: boolean): Generator<Part> {
  const { value, faults } = part;
  const inside = (key: string | number): Path => (part.decoded === undefined ? [...part.root, key] : part.root);
  const direction = options.onEnvelope && directionOf(value);
  if (direction) {
    options.onEnvelope?.();
    const payload = dig(value, 'payload');
    // The transport's own strings, such as mcp-server-ready, are not messages.
    if (typeof payload === 'string' && payload.startsWith('mcp-')) return;
    yield* unwrap({ ...part, value: payload, root: inside('payload'), direction }, options, inBatch);
  } else if (looksLikeJson(value)) {
    const inner = parse(value);
    const fix = 'Serialise it once. Something stringified a message that was already JSON text.';
    const cause = error('double-encoded', [], 'The message is a JSON string that holds JSON', fix);
    const found = [...(part.decoded === undefined ? [cause] : []), ...faults, ...inner.faults];
    yield* unwrap({ ...part, value: inner.value, decoded: value, faults: found }, options, inBatch);
  } else if (Array.isArray(value) && value.length > 0 && !inBatch) {
    const fix = 'Send each message by itself. Only protocol 2025-03-26 allows batches.';
    const isList = options.allowsBatch || (options.onEnvelope && value.every(directionOf));
    const cause = isList ? [] : [{ ...error('batch', [], 'The messages are in a batch', fix), offset: 0 }];
    for (const [index, item] of (value as unknown[]).entries()) {
      const own = faults.filter(({ path }) => (typeof path[0] === 'number' ? path[0] : 0) === index);
      const decoded = part.decoded === undefined ? undefined : JSON.stringify(item);
      const found = index === 0 ? [...cause, ...own] : own;
      yield* unwrap({ ...part, value: item, root: inside(index), decoded, faults: found }, options, true);
    }
  } else yield part;
}

/** The messages in one JSON text. A batch or a double encoding is a fault, and what it holds is still given. */
export function decode(json: string, options: DecodeOptions): Iterable<Part> {
  return unwrap({ ...parse(json), root: [] }, options, false);
}
