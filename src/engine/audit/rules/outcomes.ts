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
import type { Evidence, RulesById } from '../types.ts';

/** JSON.stringify escapes a surrogate only if it is alone. */
const ESCAPED_SURROGATE = /\\ud[89a-f]/;
const MAY_BE_JSON = /^\s*["[{]/;
const LONGEST_CRASH_RESULT = 8000;

/** Each text in a value. Those inside JSON text come before that text. */
function textsIn(value: unknown, pointer = ''): { pointer: string; text: string }[] {
  if (typeof value === 'string')
    return [...textsIn(MAY_BE_JSON.test(value) && parseJson(value), pointer), { pointer, text: value }];
  return Object.entries(value ?? {}).flatMap(([key, item]) => textsIn(item, childPointer(pointer, key)));
}

/** Where the error itself was not seen, as behind a `catch` that only reads its message, its words are all there is. */
function crashInWords({ input, output, error, isRefused }: CallRow): Evidence[] {
  const result = output && output.json.length <= LONGEST_CRASH_RESULT ? valueOf(output) : undefined;
  const texts = textsIn([error?.message, isRefusal(result) ? result : sentenceOf(result)]);
  const [message] = isRefused ? [] : texts.flatMap(({ text }) => engineMessageIn(text) ?? []);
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

function halfIn(what: string, value: unknown): Evidence[] {
  const found = textsIn(value).find(({ text }) => !text.isWellFormed());
  if (!found) return [];
  const { pointer, text } = found;
  const at = text.search(/\p{Surrogate}/u);
  const shown = quote(text.slice(Math.max(at - 20, 0), at).toWellFormed() + text.charAt(at));
  return [{ text: `${what} has half a character${pointer && ` at ${clip(pointer, 100)}`}: ${shown}.`, pointer }];
}

/** A value that may have half a character. A copy that we cut ourselves proves nothing. */
function suspect(snapshot: Snapshot | undefined): unknown {
  return snapshot && isWhole(snapshot) && ESCAPED_SURROGATE.test(snapshot.json) ? valueOf(snapshot) : undefined;
}

export const OUTCOME_RULES: RulesById = {
  'tool-crashed': {
    severity: 'error',
    title: 'A tool crashed',
    reason: 'The job is not done, and the agent gets at best a message about your code, on which it cannot act.',
    fix: 'Mend the line that crashed. If the tool cannot take this input, narrow its schema, or refuse it with a reason.',
    call: crashEvidence,
  },
  'lone-surrogate': {
    severity: 'warning',
    title: 'Text is cut in the middle of a character',
    reason: 'An emoji takes two code units. Model APIs refuse a whole request that holds only one of them.',
    fix: 'Cut by characters, as [...text].slice(0, n).join("") does, or call toWellFormed() on what is left.',
    tool: ({ definition }) => halfIn('The definition', suspect(definition)),
    resource: ({ name, description }) => halfIn('The definition', { name, description }).map(({ text }) => ({ text })),
    call({ input, output, error }) {
      const message = error && error.message.length < TEXT_LENGTH ? error.message : undefined;
      const found = output ? halfIn('The result', suspect(output)) : halfIn('The error', message);
      // A tool that repeats its input has cut nothing.
      return halfIn('The input', suspect(input)).length > 0 ? [] : found.map(({ text }) => ({ text }));
    },
  },
};
