import { findNodeAtLocation, type Node, parseTree, printParseErrorCode, visit } from 'jsonc-parser';
import { pointerSteps } from '../../common/json.ts';
import type { MemberInput, Input } from './input-types.ts';

const MOST_CHARACTERS = 16 * 1024 * 1024;
export const MOST_LEVELS = 200;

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

/** A space in place of a byte order mark keeps every offset. */
function withoutMark(text: string): string {
  return text.replace(/^\uFEFF/, ' ');
}

class Refusal extends Error {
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
      throw new Refusal(`The JSON is nested past the limit of ${MOST_LEVELS} levels.`, offset, 1);
    }
  };
  try {
    visit(
      withoutMark(text),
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
          throw new Refusal(`Not valid JSON at line ${line + 1}, column ${column + 1}: ${cause}.`, offset, length);
        },
      },
      { disallowComments: true },
    );
  } catch (error) {
    if (error instanceof Refusal) return { fault: { message: error.message, ...error.span } };
    throw error;
  }
  return { input: results[0] ?? { kind: 'blank' } };
}

/** Finds pointers in valid JSON text. A container is marked by its key or bracket, and a missing member by its parent. */
export function spanFinder(text: string): (pointer: string) => Span {
  const root = parseTree(withoutMark(text));
  return (pointer) => {
    let node: Node | undefined = root;
    for (const step of pointerSteps(pointer)) {
      const child = findNodeAtLocation(node as Node, [node?.type === 'array' ? Number(step) : step]);
      if (!child) break;
      node = child;
    }
    if (!node) return { from: 0, to: 0 };
    const marked = node.children && node.parent?.type === 'property' ? (node.parent.children?.[0] ?? node) : node;
    return { from: marked.offset, to: marked.offset + (marked.children ? 1 : marked.length) };
  };
}
