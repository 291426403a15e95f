// What a person has entered, kept as typed. An input says what it sends without the help of a schema.
import { scanValue, TEXT_DEPTH, visitStrictly } from '../../common/json-syntax.ts';
import { canonical, childPointer, isRecord } from '../../common/json.ts';
import { clip } from '../../common/text.ts';
import type { Problem } from '../schema/explain.ts';
import { jsonNumber, survivesParsing } from '../schema/numbers.ts';

export interface MemberInput {
  key: string;
  input: Input;
  /** The person has edited this row, so it stays even when emptied, or while its key spells a declared property. */
  custom?: boolean;
}

interface Container {
  /** Came from a whole value, so a member that it lacks is absent, not untouched: nothing is filled in. */
  exact?: boolean;
  /** Which of a union's shapes was picked. Without it, the content decides. */
  shape?: number;
}

export interface ObjectInput extends Container {
  kind: 'object';
  entries: MemberInput[];
}

export interface ArrayInput extends Container {
  kind: 'array';
  items: Input[];
}

export type Input =
  | { kind: 'blank'; shape?: number }
  | { kind: 'literal'; value: boolean | null }
  /** With `shape`, the person picked that shape of a union, so the text is not taken for another. */
  | { kind: 'string' | 'number' | 'json'; text: string; shape?: number }
  | ObjectInput
  | ArrayInput;

export const BLANK: Input = { kind: 'blank' };

const MOST_CHARACTERS = 16 * 1024 * 1024;

export interface Span {
  from: number;
  to: number;
}

export type ParsedText = { input: Input; fault?: undefined } | { input?: undefined; fault: Span & { message: string } };

/** Strict JSON to an input. Unlike `JSON.parse`, it keeps a number's digits and both copies of a repeated key. */
export function parseText(text: string): ParsedText {
  const refuse = (message: string, from: number, to: number): ParsedText => ({ fault: { message, from, to } });
  if (text.length > MOST_CHARACTERS) return refuse('The text is over the limit of 16 MB.', 0, 0);
  // A space in place of a byte order mark keeps every offset.
  const json = text.replace(/^\uFEFF/, ' ');
  const { tooDeepAt: at } = scanValue(json, 0);
  if (at !== undefined) return refuse(`The JSON is nested past the limit of ${TEXT_DEPTH} levels.`, at, at + 1);
  const top: ArrayInput = { kind: 'array', items: [] };
  const open: (ObjectInput | ArrayInput)[] = [];
  let key = '';
  const add = (input: Input): void => {
    const parent = open.at(-1) ?? top;
    if (parent.kind === 'array') parent.items.push(input);
    else parent.entries.push({ key, input });
    if (input.kind === 'object' || input.kind === 'array') open.push(input);
  };
  const fault = visitStrictly(json, {
    onObjectBegin: () => add({ kind: 'object', entries: [], exact: true }),
    onArrayBegin: () => add({ kind: 'array', items: [], exact: true }),
    onObjectProperty: (name) => void (key = name),
    onObjectEnd: () => void open.pop(),
    onArrayEnd: () => void open.pop(),
    onLiteralValue: (value: unknown, offset, length) =>
      add(
        typeof value === 'number'
          ? { kind: 'number', text: json.slice(offset, offset + length) }
          : inputFromValue(value),
      ),
  });
  if (!fault) return { input: top.items[0] ?? BLANK };
  const { line, column, title, fix, offset, to } = fault;
  return refuse(`Not valid JSON at line ${line}, column ${column}: ${title}. ${fix}`, offset, to);
}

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

export function jsonOf(input: Input): string {
  return canonical(readInput(input));
}

/** Indented JSON text, in which numbers keep the digits that were typed. */
export function printInput(input: Input, indent = ''): string {
  const inner = `${indent}  `;
  const print = (item: Input): string => printInput(item, inner);
  const printMember = (member: MemberInput): string => `${JSON.stringify(member.key)}: ${print(member.input)}`;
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
      return block('[', input.items.map(print), ']');
    case 'object':
      return block('{', input.entries.map(printMember), '}');
    default:
      return JSON.stringify(readInput(input));
  }
}
