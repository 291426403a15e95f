import { pointerSteps } from '../../../common/json.ts';
import { clip, formatDuration, formatNumber, quote } from '../../../common/text.ts';
import { OVERDUE_CALL_MS } from '../../../events/limits.ts';
import type { Mark } from '../../../events/values.ts';
import { inputProblems, outputProblems, uncheckedParts } from '../../calls/checks.ts';
import { describeDialog, dialogOf } from '../../calls/page-change.ts';
import { isEnvelope, isRefusal, lossesOf, mayAdmitFailure, sentenceOf, textSize } from '../../calls/results.ts';
import { toolResultFaults } from '../../mcp/rules/content.ts';
import { isWhole, sizeOf, valueOf } from '../../model/snapshots.ts';
import type { CallRow } from '../../model/types.ts';
import type { Problem } from '../../schema/explain.ts';
import { CHECKED_SIZE, isTooLarge, OUTPUT_BUDGET, overBudget, PROBE_CALL_MS } from '../limits.ts';
import type { Evidence, RulesById } from '../types.ts';
import { hasWrittenToServer } from './requests.ts';
import { soundSchema, uncheckedSamples } from './schemas.ts';

const LISTED = 3;
/** Far above the limit for schemas, since a result with an image is large and still quick to check. */
const CHECKED_CONTENT = 2 * 1024 * 1024;
/** A tool that returns this soon after a cancellation has most likely noticed it. */
const WIND_DOWN_MS = 100;

/** One piece of evidence for a call, however many places in it are at fault. */
function listing(places: string[]): Evidence[] {
  const more = places.length > LISTED ? ` And ${formatNumber(places.length - LISTED)} more.` : '';
  const listed = places.slice(0, LISTED).map((place) => clip(place, 200));
  return places.length > 0 ? [{ text: listed.join(' ') + more }] : [];
}

function breaches(problems: Problem[]): Evidence[] {
  return listing(problems.map(({ pointer, message }) => (pointer ? `${pointer}: ${message}` : message)));
}

function marked(marks: Mark[]): Evidence[] {
  return listing(marks.map(({ path, label }) => `${path || 'The result'} is ${label}.`));
}

function returnedNothing(row: CallRow): boolean {
  return lossesOf(row).some(({ path, label }) => path === '' && label === 'undefined');
}

/** Whether the call is proven to have changed the server or a resource, at `since` or later. */
function hasWritten(row: CallRow, since: number): boolean {
  const changes = [...(row.action.effects?.values() ?? [])].flatMap(({ rows }) => rows);
  const hasChanged = changes.some(({ kind, link, time }) => kind === 'change' && link === 'proven' && time >= since);
  return hasChanged || hasWrittenToServer(row, since);
}

/** Time alone does not tell a tool that carried on from one that was slow to stop. */
function ignoredCancellation(row: CallRow): Evidence[] {
  const { abortable, outlived, lateError, time, duration = 0 } = row;
  if (!abortable || outlived === undefined || outlived <= WIND_DOWN_MS) return [];
  const text = `It ${lateError ? 'threw' : 'returned'} ${formatDuration(outlived)} after its signal aborted`;
  const wentThrough = !lateError && hasWritten(row, time + duration + WIND_DOWN_MS);
  return [wentThrough ? { text: `${text}, and wrote in that time.` } : { text: `${text}.`, severity: 'info' }];
}

function inputFaults(row: CallRow): Evidence[] {
  const { status, tool, input, output } = row;
  // A runtime may hand the tool nothing where the caller sent no arguments.
  const isAbsent = input.marks?.some((mark) => mark.path === '');
  const isChecked = status === 'ok' && !isAbsent && tool && !isTooLarge(input) && soundSchema(tool, 'inputSchema');
  const problems = isChecked ? inputProblems(row) : [];
  if (problems.length === 0 || output?.dropped) return [];
  const result = output && !isTooLarge(output) ? valueOf(output) : undefined;
  if (isRefusal(result)) return [];
  const sentence = sentenceOf(result);
  const namesFault = problems.some(({ pointer }) => pointerSteps(pointer).some((step) => sentence?.includes(step)));
  // MCP's envelope has isError for a refusal. A bare sentence has no way to tell.
  const isSuccess = sentence === undefined || (isEnvelope(result) && !namesFault && !mayAdmitFailure(sentence));
  if (isSuccess || hasWritten(row, row.time)) return breaches(problems);
  const fix = 'If the result’s words are a refusal, add isError: true. If not, validate the input in execute.';
  return breaches(problems).map((evidence) => ({ ...evidence, severity: 'info', fix }));
}

function outputFaults(row: CallRow): Evidence[] {
  const { status, tool, output } = row;
  // An MCP server fails such a call itself, after the tool has returned.
  const hasReturned = status === 'ok' || (status === 'threw' && !output?.marks?.some((mark) => mark.kind === 'fatal'));
  const isChecked = hasReturned && tool && output && !isTooLarge(output) && soundSchema(tool, 'outputSchema');
  return isChecked ? breaches(outputProblems({ ...row, status: 'ok' })) : [];
}

function hiddenError({ status, error, delivered, caller, document, tool, output, crash }: CallRow): Evidence[] {
  // The message of a crash would be no help to the agent.
  if (status !== 'threw' || !error?.message || output || (crash && !crash.unproven)) return [];
  const threw = `It threw ${quote(error.message, 200)}`;
  if (delivered?.error) {
    const { message } = delivered.error;
    return message.includes(error.message) ? [] : [{ text: `${threw}, and the caller got ${quote(message, 200)}.` }];
  }
  // What the browser's agent gets is out of sight, but the browser gives every caller a generic error.
  const isHidden = caller === 'agent' && tool?.form === false && document.native !== false;
  return isHidden ? [{ text: `${threw}, which this runtime replaces with a generic error.` }] : [];
}

export const CALL_RULES: RulesById = {
  'input-invalid': {
    severity: 'warning',
    title: 'Succeeded on input that breaks its schema',
    reason: 'The runtime did not check the input, and the tool did not either, so an agent’s mistake goes through.',
    fix: 'Validate in execute, and return an error that says what to send instead. If the input is fine, widen the schema.',
    call: inputFaults,
  },
  'output-invalid': {
    severity: 'error',
    basis: 'specification',
    title: 'A result breaks outputSchema',
    reason: 'Agents rely on the declared shape, and MCP clients and servers fail a result that lacks it.',
    fix: 'Return what outputSchema describes, in structuredContent if the result has content, or correct the schema.',
    call: outputFaults,
  },
  'output-too-long': {
    severity: 'warning',
    title: 'A result is over budget',
    reason: 'A long result fills the agent’s context, and agents cut it where they please.',
    fix: 'Return only what the next step needs. Page long lists, and leave detail to a second tool.',
    call(row) {
      const { output, status } = row;
      const mayBeLong = output && sizeOf(output) > OUTPUT_BUDGET && (status === 'ok' || status === 'tool-error');
      const what = isWhole(output) ? 'The result' : 'The part that was kept of the result';
      return mayBeLong ? overBudget(what, textSize(row), OUTPUT_BUDGET) : [];
    },
  },
  'output-unserializable': {
    severity: 'error',
    basis: 'specification',
    title: 'A result cannot be written as JSON',
    reason: 'The tool does its work and the call still fails, so an agent may well do it again.',
    fix: 'Return plain data, with no cycle, BigInt or getter that throws.',
    call: ({ output }) => marked(output?.marks?.filter((mark) => mark.kind === 'fatal') ?? []),
  },
  'output-lossy': {
    severity: 'warning',
    title: 'A result loses data as JSON',
    reason: 'A Map, Set, Error or element reaches the agent as {}, NaN as null, and a function not at all.',
    fix: 'Convert it to plain objects, arrays, strings and finite numbers before returning.',
    call: (row) => (returnedNothing(row) ? [] : marked(lossesOf(row))),
  },
  'output-missing': {
    severity: 'warning',
    title: 'Returned nothing',
    reason: 'Depending on the runtime, the agent gets the text "undefined", null or an error.',
    fix: 'Return a short confirmation of what was done.',
    call: (row) => (returnedNothing(row) && !row.tool?.form ? [{ text: 'execute returned undefined.' }] : []),
  },
  'error-hidden': {
    severity: 'warning',
    title: 'The agent never gets the thrown message',
    reason: 'It learns only that the call failed, so it cannot correct its input or tell the person why.',
    fix: 'Catch the error, and return its message in a result with isError: true.',
    call: hiddenError,
  },
  'call-unsettled': {
    severity: 'warning',
    title: 'A call never settled',
    reason: 'The agent waits until it gives up. This finding goes away if the call does settle.',
    fix: 'Resolve or reject on every path, and put a timeout on what the tool waits for.',
    call({ overdue, status, outlived, caller, duration = 0 }) {
      // A probe does not wait for as long, and its timer may fire a moment before the page's clock says so.
      const isGivenUp = caller === 'probe' && status === 'cancelled' && duration > 0.95 * PROBE_CALL_MS;
      if (isGivenUp && outlived === undefined)
        return [{ text: `It ran for ${PROBE_CALL_MS / 1000} s, until the probe cancelled it.` }];
      const endings = { running: '', interrupted: ', until its page went away', cancelled: ', until it was cancelled' };
      if (!overdue || outlived !== undefined || !(status in endings)) return [];
      return [{ text: `It ran for over ${OVERDUE_CALL_MS / 1000} s${endings[status as keyof typeof endings]}.` }];
    },
  },
  'cancel-ignored': {
    severity: 'warning',
    title: 'Carried on after it was cancelled',
    reason: 'The agent and the person believe that it stopped, but its work may go through.',
    fix: 'Take { signal } from the second argument of execute. Pass it to fetch, and check it before changing anything.',
    call: ignoredCancellation,
  },
  'not-checked': {
    severity: 'info',
    title: 'Not checked against its schema',
    reason: `The audit validates no definition, input or result of over ${formatNumber(CHECKED_SIZE)} characters, and stops a pattern or schema that takes too long.`,
    fix: 'Make the value smaller, which agents need too. Rewrite a slow pattern without nested repetition, or it will freeze any validator.',
    tool: (tool) =>
      isTooLarge(tool.definition)
        ? [{ text: `The definition has ${formatNumber(sizeOf(tool.definition))} characters.` }]
        : uncheckedSamples(tool),
    call(row) {
      const { tool, status, input, output } = row;
      const values = [tool?.inputSchema ? input : undefined, tool?.outputSchema ? output : undefined];
      const large = status === 'ok' ? values.find((value) => value && isTooLarge(value)) : undefined;
      const what = large === input ? 'The input' : 'The result';
      if (large) return [{ text: `${what} has ${formatNumber(sizeOf(large))} characters.` }];
      return status === 'ok' && tool && !isTooLarge(tool.definition) ? breaches(uncheckedParts(row)) : [];
    },
  },
  'dialog-opened': {
    severity: 'warning',
    title: 'A call opened a dialog',
    reason: 'An agent cannot answer alert, confirm or prompt. The call hangs, or goes on as if the person had said no.',
    fix: 'Open no dialog in a tool. Set consequentialHint so that the agent asks first, and take what a prompt asks for as a parameter.',
    // A dialog that opens while a call runs holds the call up, whichever code opened it.
    call: ({ page, time, duration = Infinity }) =>
      (page?.dialogs ?? [])
        .filter(({ opened }) => opened.link === 'proven' || opened.time <= time + duration)
        .map((dialog) => ({ text: describeDialog(dialogOf(dialog)) })),
  },
  'content-invalid': {
    severity: 'error',
    basis: 'specification',
    title: 'A result is not valid MCP content',
    reason: 'An MCP client refuses the result or misreads it, after the tool has done its work.',
    fix: 'Correct the member that the evidence names.',
    call({ output }) {
      const json = output && isWhole(output) && output.json.length <= CHECKED_CONTENT ? output.json : '';
      const result = json.includes('"content":') ? valueOf(output) : undefined;
      const faults = isEnvelope(result) ? toolResultFaults(result) : [];
      const listed = faults.slice(0, LISTED);
      const text = listed.map(({ title, detail = '' }) => `${title}. ${clip(detail, 200)}`.trim()).join(' ');
      return text ? [{ text, fix: [...new Set(listed.map(({ fix }) => fix))].join(' ') }] : [];
    },
  },
};
