// JSON text that a person typed or pasted: where a value ends, and why it does not parse.
import { type JSONVisitor, printParseErrorCode, visit } from 'jsonc-parser';

/** Levels of objects and arrays in one text. */
export const TEXT_DEPTH = 200;

export interface Extent {
  end: number;
  /** How many object members the text spells out, repeated keys included. */
  members: number;
  /** Where the nesting passed the limit. The scan stops there. */
  tooDeepAt?: number;
}

const [LF, CR, QUOTE, COMMA, COLON, BACKSLASH] = [10, 13, 34, 44, 58, 92];
const [OPEN_ARRAY, CLOSE_ARRAY, OPEN_OBJECT, CLOSE_OBJECT] = [91, 93, 123, 125];

/** The index of the closing quote, or of the last character on the line if there is none. */
function endOfString(text: string, start: number): number {
  for (let at = start + 1; at < text.length; at++) {
    const code = text.charCodeAt(at);
    if (code === QUOTE) return at;
    if (code === LF || code === CR) return at - 1;
    if (code === BACKSLASH && text.charCodeAt(at + 1) > CR) at++;
  }
  return text.length - 1;
}

/**
 * Finds where the object, array or string at `start` ends, without recursion and whether or not it is valid.
 * One that was cut short ends where a new line opens an object that cannot belong to it.
 */
export function scanValue(text: string, start: number): Extent {
  const open: number[] = [];
  let members = 0;
  let previous = 0;
  for (let at = start; at < text.length; at++) {
    const code = text.charCodeAt(at);
    if (code <= 32) continue;
    if (code === QUOTE) at = endOfString(text, at);
    else if (code === COLON) members++;
    else if (code === CLOSE_OBJECT || code === CLOSE_ARRAY) open.pop();
    else if (code === OPEN_OBJECT || code === OPEN_ARRAY) {
      const fits = previous === COLON || previous === OPEN_ARRAY || (previous === COMMA && open.at(-1) === OPEN_ARRAY);
      if (at > start && !fits && open.length > 0 && text.charCodeAt(at - 1) === LF) return { end: at, members };
      if (open.push(code) > TEXT_DEPTH) return { end: at, members, tooDeepAt: at };
    }
    if (open.length === 0) return { end: at + 1, members };
    previous = code;
  }
  return { end: text.length, members };
}

type Cause = [title: string, fix: string];

/** By the text at the fault. These come first, because they name a cause and the parser names only a symptom. */
const BY_TEXT: [RegExp, ...Cause][] = [
  [/^\/[/*]/, 'JSON has no comments', 'Remove the comment.'],
  [/^(?:```|~~~)/, 'A Markdown code fence is not JSON', 'Remove it.'],
  [
    /^[“”‘’]/,
    'A typographic quote is used',
    'Use plain double quotes. A word processor or chat may have changed them.',
  ],
  [/^\\+"/, 'The quotes are escaped', 'Serialise it once. This is the inside of a JSON string that holds JSON.'],
  [/^'/, 'A string is in single quotes', 'Use double quotes. This may be a printed object, not JSON.'],
  [/^[A-Za-z_$][\w$]*\s*:/, 'A key has no quotes', 'Put every key in double quotes.'],
  [
    /^(?:True|False|None)\b/,
    'A Python literal is used',
    'Write true, false or null in lower case, as json.dumps does.',
  ],
  [/^(?:undefined|-?NaN|-?Infinity)\b/, 'A JavaScript value is not JSON', 'JSON has no NaN, Infinity or undefined.'],
  [/^(?:…|\.\.\.)/, 'A part of the text was left out', 'Copy the whole of it, not a preview.'],
  [/^(?:[^\S \t\r\n]|[\u200b-\u200d\u2060])/, 'An invisible character is not JSON', 'Replace it with a plain space.'],
];

const BY_CODE: Record<string, Cause> = {
  CommaExpected: ['A comma is missing', 'Add a comma, or escape a quote inside the string before it.'],
  ColonExpected: ['A colon is missing', 'Put a colon between the key and its value.'],
  PropertyNameExpected: ['A key is missing', 'Write a key in double quotes here.'],
  ValueExpected: ['A value is missing', 'Write a value here.'],
  CloseBraceExpected: ['An object is not closed', 'Add the closing brace.'],
  CloseBracketExpected: ['An array is not closed', 'Add the closing bracket.'],
  EndOfFileExpected: ['There is more text after the value', 'Remove it.'],
  UnexpectedEndOfNumber: ['A number is unfinished', 'Add its last digits.'],
  UnexpectedEndOfString: ['A string is not closed', 'Close it on the same line, and write a line break as \\n.'],
  InvalidCharacter: ['A string holds a control character', 'Escape it, as \\t or \\n.'],
  InvalidEscapeCharacter: ['A string has an unknown escape', 'Write a backslash as \\\\.'],
  InvalidUnicode: ['A \\u escape is incomplete', 'Give it four hexadecimal digits.'],
};

function causeOf(json: string, code: string, offset: number): Cause {
  if (/^[ \t\r\n]*$/.test(json.slice(offset)))
    return ['The JSON ends too soon', 'Copy all of it, or close what is still open.'];
  const here = json.slice(offset, offset + 100);
  if (/^[}\]]/.test(here) && json.slice(0, offset).trimEnd().endsWith(',')) {
    return ['A comma comes before a closing bracket', 'Remove the comma.'];
  }
  const known = BY_TEXT.find(([pattern]) => pattern.test(here));
  if (known) return [known[1], known[2]];
  return BY_CODE[code] ?? ['This is not valid JSON', 'Put text in double quotes, or remove it.'];
}

/** The parser gives the start of a string, wherever in it the fault is. */
function placeInString(json: string, start: number): number {
  const parts = /\\(?:["\\/bfnrt]|u[\da-fA-F]{4})|([\\\p{Cc}])|"/gu;
  parts.lastIndex = start + 1;
  for (let part = parts.exec(json); part && part[0] !== '"'; part = parts.exec(json)) {
    if (part[1] !== undefined && part[1] < '\x7f') return part.index;
  }
  return start;
}

/** `to` is the end of the token that the fault is in. Lines and columns count from 1. */
export type SyntaxFault = Record<'title' | 'fix', string> & Record<'offset' | 'to' | 'line' | 'column', number>;

/** Visits strict JSON as far as its first fault. The parser recurses, so `scanValue` must have allowed the depth. */
export function visitStrictly(json: string, visitor: JSONVisitor): SyntaxFault | undefined {
  let fault: SyntaxFault | undefined;
  const onError: JSONVisitor['onError'] = (error, start, length, line, column) => {
    const code = printParseErrorCode(error);
    const [title, fix] = causeOf(json, code, start);
    const offset = /^Invalid(?:Char|Escape|Unicode)/.test(code) ? placeInString(json, start) : start;
    fault = { title, fix, offset, to: start + length, line: line + 1, column: column + 1 + offset - start };
    // The parser would go on, and recover its way through megabytes.
    throw new SyntaxError(title);
  };
  try {
    visit(json, { ...visitor, onError }, { disallowComments: true });
  } catch (error) {
    if (!fault) throw error;
  }
  return fault;
}
