// Tells a crash from a refusal. An error's stack starts where the error was made. If the page made it, the code there
// constructs it. If the JavaScript engine did, the code there is the operation that failed.
import { ENGINE_ERRORS, type Frame, sourceOfFrame } from '../../common/stack.ts';
import type { BodyOf } from '../../events/events.ts';
import type { ErrorInfo } from '../../events/values.ts';

/** How much code is looked at on each side of a position. */
const REACH = 200;
const LONGEST_MESSAGE = 2000;
/** The stack line of a function of the language's own, such as JSON.parse. */
const BUILT_IN = /\(<anonymous>\)$/;

/**
 * `operation`: the engine raised it, as on reading a member of undefined. `argument`: a function of the language or the
 * browser turned down what it was given. `other`: the page made it, or it tells of something outside, such as the network.
 */
type Cause = 'operation' | 'argument' | 'other';

/** Finds one of these as a whole text, or as its end after a colon or on a line of its own. */
function finderOf(...templates: RegExp[]): (text: string) => string | undefined {
  const any = templates.map(({ source }) => source).join('|');
  const pattern = new RegExp(String.raw`(?:^|[:(–—-] |\()(${any})(?=\.?\)?$|[.,] | \()`, 'm');
  return (text) => pattern.exec(text.slice(0, LONGEST_MESSAGE))?.[1];
}

/** The words of V8, the engine of Chrome and Node, for an operation that failed. */
export const operationMessageIn = finderOf(
  /Cannot (?:read|set) properties of (?:undefined|null)(?: \((?:reading|setting) '.*'\))?/,
  /Cannot destructure .+ as it is (?:undefined|null)/,
  /Cannot access '\S+' before initialization/,
  /Cannot (?:assign to read only|create|delete) property '.+|Cannot add property .+, object is not extensible/,
  /Cannot use 'in' operator to search for .+|Cannot mix BigInt and other types|Assignment to constant variable/,
  /Cannot convert (?:undefined or null to object|object to primitive value|a (?:Symbol|BigInt) value to a \w+)/,
  /(?:\(0 , \S+|\(intermediate value\)\S*|\S+) is not (?:a function(?: or its return value is not iterable)?|a constructor|(?:async )?iterable)/,
  /[\w$]+ is not defined|Maximum call stack size exceeded/,
);

/** Its words for what a function of the language turned down. */
const argumentMessageIn = finderOf(
  /Invalid (?:time value|array length|string length)|URI malformed|Reduce of empty array with no initial value/,
  /Converting circular structure to JSON|Do not know how to serialize a BigInt/,
  /(?:Unexpected token .+|".*") is not valid JSON|Unexpected end of JSON input/,
);

/** Words prove nothing: a page can write them too. */
export function engineMessageIn(text: string): string | undefined {
  return operationMessageIn(text) ?? argumentMessageIn(text);
}

function offsetOf(script: string, { line, column }: Frame): number {
  const lineEnds = /\r\n?|[\n\u2028\u2029]/g;
  for (let number = 1; number < line; number++) if (!lineEnds.test(script)) return script.length;
  return lineEnds.lastIndex + column - 1;
}

/** Undefined if no operation starts at the offset, so that this cannot be the script that ran. */
function causeAt(script: string, offset: number, { name, message, stack = '' }: ErrorInfo): Cause | undefined {
  const [before, after] = [script.slice(Math.max(offset - REACH, 0), offset), script.slice(offset, offset + REACH)];
  if (!/^\S/.test(after) || /^\w\w$/.test(before.slice(-1) + after.charAt(0))) return undefined;
  const constructed = /^new\b\s*([^(;\n]*)/.exec(after)?.[1];
  const called = /^([\w$]*)\s*(?:\?\.)?\(/.exec(after)?.[1];
  if (constructed === undefined && called === undefined) return 'operation';
  // When a call fails by itself, the message names what was called: "cart.add is…", "(reading 'add')", "…'append' on…".
  const callee = /([\w$]+)\W*$/.exec(constructed ?? before + called)?.[1] ?? '';
  const named = callee.replaceAll('$', '\\$');
  if (new RegExp(String.raw`^(?:(?:\(0 , )?\S*[.[])?${named}(?:\(\.\.\.\))?[\])]* `).test(message)) return 'operation';
  if (message.endsWith(`'${callee}')`)) return 'operation';
  if (callee !== name && new RegExp(`^[^']*'${named}'`).test(message)) return 'argument';
  // The stack overflows on entering a function, and then shows the same frames again and again.
  const frames = stack.split('\n');
  const isOverflow = name === 'RangeError' && new Set(frames).size * 2 < frames.length;
  return isOverflow && constructed === undefined && !callee.endsWith('Error') ? 'operation' : 'other';
}

type ReadScript = (url: string) => Promise<string | undefined>;

/** Undefined if the code that would tell cannot be read. */
async function causeOf(error: ErrorInfo, readScript: ReadScript): Promise<Cause | undefined> {
  const { message, stack = '' } = error;
  const top = /^ +at .*/m.exec(stack.replace(message, ''))?.[0];
  if (top === undefined) return 'other';
  if (BUILT_IN.test(top)) return 'argument';
  const frame = sourceOfFrame(top);
  const script = frame && (await readScript(frame.url));
  return script ? causeAt(script, offsetOf(script, frame), error) : undefined;
}

/** A tool may try out a date, a URL or JSON that it was given, and catch the error. That is no crash. */
export async function crashOf(
  { call, time, error: thrown, caught, expected }: BodyOf<'call-end'>,
  readScript: ReadScript,
): Promise<BodyOf<'call-crashed' | 'call-refused'> | undefined> {
  const error = caught ?? thrown;
  if (!error || !ENGINE_ERRORS.includes(error.name)) return undefined;
  const cause = await causeOf(error, readScript);
  if (cause === 'other' || (expected && cause !== 'operation'))
    return cause && engineMessageIn(error.message) ? { type: 'call-refused', time, call } : undefined;
  return { type: 'call-crashed', time, call, error, unproven: cause === undefined || undefined };
}
