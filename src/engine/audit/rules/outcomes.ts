// What went wrong inside a tool: a crash, or text that it cut in the wrong place.
import { childPointer, parseJson } from '../../../common/json.ts';
import { clip, headlineOf, quote } from '../../../common/text.ts';
import { TEXT_LENGTH } from '../../../events/limits.ts';
import type { Snapshot } from '../../../events/values.ts';
import { inputProblems } from '../../calls/checks.ts';
import { isRefusal, sentenceOf } from '../../calls/results.ts';
import { isWhole, valueOf } from '../../model/snapshots.ts';
import type { CallRow } from '../../model/types.ts';
import { engineMessageIn } from '../../sources/crashes.ts';
import type { Evidence, Rule } from '../types.ts';

/** JSON.stringify escapes a surrogate only if it is alone. */
const ESCAPED_SURROGATE = /\\ud[89a-f]/;

const LONGEST_CRASH_RESULT = 8000;

function textsIn(value: unknown): string[] {
  if (typeof value !== 'string') return typeof value === 'object' ? Object.values(value ?? {}).flatMap(textsIn) : [];
  const inner = parseJson(value);
  return inner === undefined ? [value] : textsIn(inner);
}

/** Where the error itself was not seen, as behind a `catch` that only reads its message, its words are all there is. */
function crashInWords({ input, output, error, isRefused }: CallRow): Evidence[] {
  const result = output && output.json.length <= LONGEST_CRASH_RESULT ? valueOf(output) : undefined;
  const texts = textsIn([error?.message, isRefusal(result) ? result : sentenceOf(result)]);
  const [message] = isRefused ? [] : texts.flatMap((text) => engineMessageIn(text) ?? []);
  if (!message || input.json.includes(message)) return [];
  const text = `It answered ${quote(message, 200)}, as JavaScript words a crash. The error itself was not seen.`;
  const fix =
    'To get the line, log the error in the catch with console.error(error), or run check --probe. If the words came from your server, look there.';
  return [{ text, fix, severity: 'info' }];
}

function crashEvidence(row: CallRow): Evidence[] {
  const { crash } = row;
  if (!crash) return crashInWords(row);
  const { error } = crash;
  const { source } = error;
  const text = `${clip(headlineOf(error), 200)}.`;
  if (crash.unproven) {
    const fix =
      'If the tool did not throw it on purpose, mend the line. Reload with DevTools open to have its code read.';
    return [{ text: `${text} Its code could not be read, so this may be a refusal.`, source, fix, severity: 'info' }];
  }
  const [problem] = inputProblems(row);
  if (!problem) return [{ text, source }];
  const fix = 'Validate the input first, and return an error that says what to send instead.';
  const breach = clip(`${problem.pointer} ${problem.message}`.trim(), 200);
  return [{ text: `${text} The schema forbids that input: ${breach}`, source, fix, severity: 'info' }];
}

/** The first string with half a character, also inside JSON text. */
function findHalf(value: unknown, pointer: string): { pointer: string; text: string } | undefined {
  if (typeof value === 'string') {
    const at = value.search(/\p{Surrogate}/u);
    if (at >= 0)
      return { pointer, text: quote(value.slice(Math.max(at - 20, 0), at).toWellFormed() + value.charAt(at)) };
    return ESCAPED_SURROGATE.test(value) ? findHalf(parseJson(value), pointer) : undefined;
  }
  for (const [key, item] of typeof value === 'object' && value !== null ? Object.entries(value) : []) {
    const found = findHalf(item, childPointer(pointer, key));
    if (found) return found;
  }
  return undefined;
}

/** A copy that we cut ourselves proves nothing. */
function halfIn(snapshot: Snapshot | undefined): ReturnType<typeof findHalf> {
  return snapshot && isWhole(snapshot) && ESCAPED_SURROGATE.test(snapshot.json)
    ? findHalf(valueOf(snapshot), '')
    : undefined;
}

function halfEvidence(what: string, found: ReturnType<typeof findHalf>): Evidence[] {
  const place = found?.pointer ? ` at ${clip(found.pointer, 100)}` : '';
  return found ? [{ text: `${what} has half a character${place}: ${found.text}.` }] : [];
}

export const OUTCOME_RULES: Rule[] = [
  {
    id: 'tool-crashed',
    severity: 'error',
    basis: 'advice',
    title: 'A tool crashed',
    reason: 'The job is not done, and the agent gets at best a message about your code, on which it cannot act.',
    fix: 'Mend the line that crashed. If the tool cannot take this input, narrow its schema, or refuse it with a reason.',
    call: crashEvidence,
  },
  {
    id: 'lone-surrogate',
    severity: 'warning',
    basis: 'advice',
    title: 'Text is cut in the middle of a character',
    reason: 'An emoji takes two code units. Model APIs refuse a whole request that holds only one of them.',
    fix: 'Cut by characters, as [...text].slice(0, n).join("") does, or call toWellFormed() on what is left.',
    tool({ definition }) {
      const found = halfIn(definition);
      return halfEvidence('The definition', found).map((evidence) => ({ ...evidence, pointer: found?.pointer }));
    },
    resource: ({ name, description }) => halfEvidence('The definition', findHalf({ name, description }, '')),
    call({ input, output, error }) {
      // A tool that repeats its input has cut nothing.
      if (halfIn(input)) return [];
      if (output || !error) return halfEvidence('The result', halfIn(output));
      return halfEvidence('The error', error.message.length < TEXT_LENGTH ? findHalf(error.message, '') : undefined);
    },
  },
];
