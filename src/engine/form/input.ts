// What a person has entered, kept as typed. An input says what it sends without the help of a schema.
import { childPointer, isRecord } from '../../common/json.ts';
import { clip } from '../../common/text.ts';
import type { Problem } from '../schema/explain.ts';
import { jsonNumber, survivesParsing } from '../schema/numbers.ts';
import type { MemberInput, Input } from './input-types.ts';
import { parseText } from './json-text.ts';

export function inputFromValue(value: unknown): Input {
  if (typeof value === 'string') return { kind: 'string', text: value };
  if (typeof value === 'number') return { kind: 'number', text: String(value) };
  if (Array.isArray(value)) return { kind: 'array', items: value.map(inputFromValue), exact: true };
  if (!isRecord(value)) return { kind: 'literal', value: typeof value === 'boolean' ? value : null };
  const entries = Object.entries(value)
    .filter(([, item]) => item !== undefined)
    .map(([key, item]): MemberInput => ({ key, input: inputFromValue(item) }));
  return { kind: 'object', entries, exact: true };
}

function readNumber(typed: string, report: (message: string) => void): unknown {
  const text = jsonNumber(typed);
  const value = Number(text);
  if (text === undefined || !Number.isFinite(value)) {
    report(text === undefined ? 'Must be a number, such as 12 or -0.5.' : 'Too large to send as a number.');
    return typed;
  }
  if (!survivesParsing(text)) report(`${clip(text, 40)} would be rounded to ${value}.`);
  return value;
}

/** The value of an input. Text that is not the number or the JSON it should be is reported, and stays a string. */
export function readInput(input: Input, pointer = '', problems: Problem[] = []): unknown {
  const report = (message: string, at = pointer): void => void problems.push({ pointer: at, message });
  switch (input.kind) {
    case 'blank':
      return null;
    case 'literal':
      return input.value;
    case 'string':
      return input.text;
    case 'number':
      return readNumber(input.text, report);
    case 'json': {
      const parsed = parseText(input.text);
      if (parsed.input) return readInput(parsed.input, pointer, problems);
      report(parsed.fault.message);
      return input.text;
    }
    case 'array':
      return input.items.map((item, index) => readInput(item, childPointer(pointer, index), problems));
    case 'object': {
      const members = new Map<string, unknown>();
      for (const entry of input.entries) {
        const at = childPointer(pointer, entry.key);
        if (members.has(entry.key)) report('This key appears twice. Only its last value would be sent.', at);
        members.set(entry.key, readInput(entry.input, at, problems));
      }
      return Object.fromEntries(members);
    }
  }
}

/** Indented JSON text, in which numbers keep the digits that were typed. */
export function printInput(input: Input, indent = ''): string {
  const inner = `${indent}  `;
  const block = (open: string, lines: string[], close: string): string =>
    lines.length === 0 ? open + close : `${open}\n${inner}${lines.join(`,\n${inner}`)}\n${indent}${close}`;
  switch (input.kind) {
    case 'number':
      return jsonNumber(input.text) ?? JSON.stringify(input.text);
    case 'json': {
      const parsed = parseText(input.text).input;
      return parsed ? printInput(parsed, indent) : input.text;
    }
    case 'array':
      return block(
        '[',
        input.items.map((item) => printInput(item, inner)),
        ']',
      );
    case 'object':
      return block(
        '{',
        input.entries.map((entry) => `${JSON.stringify(entry.key)}: ${printInput(entry.input, inner)}`),
        '}',
      );
    default:
      return JSON.stringify(readInput(input));
  }
}
