// What a person has entered, kept as typed. An input says what it sends without the help of a schema.
import { printParseErrorCode, visit } from 'jsonc-parser';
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
const MOST_LEVELS = 200;

export interface Span {
  from: number;
  to: number;
}

export interface TextFault extends Span {
  message: string;
}

export type ParsedText = { input: Input; fault?: undefined } | { input?: undefined; fault: TextFault };

const CAUSES: Record<string, string> = {
  InvalidSymbol: 'keys and strings need straight double quotes',
  InvalidNumberFormat: 'the number is malformed',
  UnexpectedEndOfNumber: 'the number is unfinished',
  PropertyNameExpected: 'expected a key in double quotes (no comma after the last one)',
  ValueExpected: 'expected a value',
  ColonExpected: 'expected a colon',
  CommaExpected: 'expected a comma',
  CloseBraceExpected: 'expected a closing }',
  CloseBracketExpected: 'expected a closing ]',
  EndOfFileExpected: 'there is more text after the value',
  InvalidCommentToken: 'comments are not allowed',
  UnexpectedEndOfComment: 'comments are not allowed',
  UnexpectedEndOfString: 'the string is not closed',
  InvalidCharacter: 'a tab or control character in a string must be escaped',
};

/** By the text at the fault. The parser's code names only a symptom, and calls all of these an invalid symbol. */
const CAUSES_BY_TEXT: [RegExp, string][] = [
  [/^[^\S \t\r\n]|^[\u200b-\u200d\u2060]/, 'this is a no-break or other special space'],
  [/^(?:```|~~~)/, 'remove the Markdown code fence'],
  [/^-?(?:NaN|Infinity|undefined)\b(?!\s*:)/, 'JSON has no NaN, Infinity or undefined'],
  [/^(?:True|False|None)\b(?!\s*:)/, 'write true, false or null, in lower case'],
];

class ParseFailure extends Error {
  span: Span;

  constructor(message: string, from: number, length: number) {
    super(message);
    this.span = { from, to: from + length };
  }
}

/** Strict JSON to an input. Unlike `JSON.parse`, it keeps a number's digits and both copies of a repeated key. */
export function parseText(text: string): ParsedText {
  if (text.length > MOST_CHARACTERS)
    return { fault: { message: 'The text is over the limit of 16 MB.', from: 0, to: 0 } };
  const results: Input[] = [];
  const adders: ((input: Input) => void)[] = [(input) => results.push(input)];
  let key = '';
  const add = (input: Input): void => adders.at(-1)?.(input);
  const begin = (container: Input, adder: (input: Input) => void, offset: number): void => {
    add(container);
    if (adders.push(adder) > MOST_LEVELS + 1) {
      throw new ParseFailure(`The JSON is nested past the limit of ${MOST_LEVELS} levels.`, offset, 1);
    }
  };
  try {
    visit(
      // A space in place of a byte order mark keeps every offset.
      text.replace(/^\uFEFF/, ' '),
      {
        onObjectBegin(offset) {
          const entries: MemberInput[] = [];
          begin({ kind: 'object', entries, exact: true }, (input) => entries.push({ key, input }), offset);
        },
        onArrayBegin(offset) {
          const items: Input[] = [];
          begin({ kind: 'array', items, exact: true }, (input) => items.push(input), offset);
        },
        onObjectProperty: (name) => void (key = name),
        onObjectEnd: () => void adders.pop(),
        onArrayEnd: () => void adders.pop(),
        onLiteralValue(value: string | number | boolean | null, offset, length) {
          if (typeof value === 'string') add({ kind: 'string', text: value });
          else if (typeof value === 'number') add({ kind: 'number', text: text.slice(offset, offset + length) });
          else add({ kind: 'literal', value });
        },
        onError(code, offset, length, line, column) {
          const here = text.slice(offset, offset + 40);
          const cause =
            CAUSES_BY_TEXT.find(([pattern]) => pattern.test(here))?.[1] ??
            CAUSES[printParseErrorCode(code)] ??
            'the string has a bad escape';
          throw new ParseFailure(`Not valid JSON at line ${line + 1}, column ${column + 1}: ${cause}.`, offset, length);
        },
      },
      { disallowComments: true },
    );
  } catch (error) {
    if (error instanceof ParseFailure) return { fault: { message: error.message, ...error.span } };
    throw error;
  }
  return { input: results[0] ?? { kind: 'blank' } };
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
