import { visit } from 'jsonc-parser';
import { scanValue, type SyntaxFault, TEXT_DEPTH, visitStrictly } from '../../../common/json-syntax.ts';
import { dig, digText, isRecord, numberOr, type PathStep } from '../../../common/json.ts';
import { clip, quote } from '../../../common/text.ts';
import { error, type Fault, MESSAGE_FAULTS } from '../faults.ts';
import { looksLikeJson } from '../rules/shape.ts';
import type { Direction, Framing, Message } from '../types.ts';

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
export type Part = Pick<Message<unknown>, 'json' | 'root' | 'isEncoded' | 'direction' | 'faults'> & { value?: unknown };

interface DecodeOptions {
  allowsBatch: boolean;
  /** Where a postMessage envelope is noted. Without it, an envelope is taken for a message. */
  framing?: Set<Framing>;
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

function parse(json: string): Pick<Part, 'value' | 'faults'> {
  const { members, tooDeepAt } = scanValue(json, 0);
  if (tooDeepAt !== undefined) return { faults: [tooDeep(tooDeepAt)] };
  try {
    const value: unknown = JSON.parse(json);
    // Counting is much cheaper than finding, and nearly every message has none to find.
    return { value, faults: countMembers(value) === members ? [] : duplicateKeys(json) };
  } catch {
    return { faults: [syntaxFault(json)] };
  }
}

function directionOf(envelope: unknown): Direction | undefined {
  const direction = dig(envelope, 'direction');
  const isEnvelope = isRecord(envelope) && 'payload' in envelope && !('jsonrpc' in envelope);
  return isEnvelope && (direction === 'client-to-server' || direction === 'server-to-client') ? direction : undefined;
}

function* unwrap(part: Part, options: DecodeOptions, inBatch: boolean): Generator<Part> {
  const { value, faults, root, isEncoded } = part;
  const { allowsBatch, framing } = options;
  const inside = (key: PathStep): Part => {
    const inner = dig(value, key);
    return { ...part, value: inner, json: JSON.stringify(inner), root: isEncoded ? root : [...root, key] };
  };
  const direction = framing && directionOf(value);
  if (direction) {
    framing.add('envelope');
    // The transport's own strings, such as mcp-server-ready, are not messages.
    if (digText(value, 'payload')?.startsWith('mcp-')) return;
    yield* unwrap({ ...inside('payload'), direction }, options, inBatch);
  } else if (looksLikeJson(value)) {
    const inner = parse(value);
    const fix = 'Serialise it once. Something stringified a message that was already JSON text.';
    const cause = isEncoded ? [] : [error('double-encoded', [], 'The message is a JSON string that holds JSON', fix)];
    const found = [...cause, ...faults, ...inner.faults];
    yield* unwrap({ ...part, json: value, value: inner.value, isEncoded: true, faults: found }, options, inBatch);
  } else if (Array.isArray(value) && value.length > 0 && !inBatch) {
    const fix = 'Send each message by itself. Only protocol 2025-03-26 allows batches.';
    const isList = allowsBatch || (framing && value.every(directionOf));
    const cause = isList ? [] : [{ ...error('batch', [], 'The messages are in a batch', fix), offset: 0 }];
    for (const index of value.keys()) {
      const own = faults.filter(({ path }) => numberOr(path[0], 0) === index);
      yield* unwrap({ ...inside(index), faults: index === 0 ? [...cause, ...own] : own }, options, true);
    }
  } else yield part;
}

/** The messages in one JSON text. A batch or a double encoding is a fault, and what it holds is still given. */
export function decode(json: string, options: DecodeOptions): Iterable<Part> {
  return unwrap({ json, root: [], ...parse(json) }, options, false);
}
