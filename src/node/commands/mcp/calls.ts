// Runs a page's tool for a client, and gives its outcome as MCP has it.
import type { CallToolResult, Tool as Listing } from '@modelcontextprotocol/server';
import { isRecord, type JsonObject } from '../../../common/json.ts';
import { formatNumber, messageOf } from '../../../common/text.ts';
import { within } from '../../../common/within.ts';
import { describeDialog, dialogOf } from '../../../engine/calls/page-change.ts';
import { deliveredText, isEnvelope } from '../../../engine/calls/results.ts';
import { describeRequest, isFailedRequest } from '../../../engine/calls/story.ts';
import { isError } from '../../../engine/mcp/faults.ts';
import { toolResultFaults } from '../../../engine/mcp/rules/content.ts';
import { isWhole, valueOf } from '../../../engine/model/snapshots.ts';
import { surfaceOf } from '../../../engine/model/surface.ts';
import type { CallRow } from '../../../engine/model/types.ts';
import { shortLine } from '../../../engine/report/text.ts';
import { validate } from '../../../engine/schema/validate.ts';
import { type Tab, whileAlive } from '../shared/browser.ts';
import { waitForRegistrations } from '../shared/open-page.ts';
import type { Listed } from './listings.ts';
import { answer, failure, fitted, withNotes } from './messages.ts';
import { describePlace, isLeaving, type ServedPage } from './served-page.ts';

const WAITING =
  'The form was filled in, but only a person can submit it, since it has no toolautosubmit. Nothing was sent.';
const UNKNOWN = 'It may have done some or all of its work, and it was not run again.';

interface PageCall extends Listed {
  input: JsonObject;
  signal: AbortSignal;
  /** In seconds. */
  timeout: number;
}

function resultOf(call: CallRow, { outputSchema }: Listing): CallToolResult {
  const say = outputSchema ? failure : answer;
  if (call.navigates && call.requests?.some(isFailedRequest))
    return failure('The form was submitted, and that failed.');
  if (call.navigates)
    return say(`The form was submitted. ${call.nextPage?.json.replace(/^(?:null|\[\])$/, '') ?? ''}`.trim());
  if (call.status === 'interrupted') return failure(`The page was left before the tool answered. ${UNKNOWN}`);
  const delivery = deliveredText(call);
  if (!delivery) return failure(call.error?.message || call.error?.name || `The call ended as ${call.status}.`);
  const snapshot = call.delivered?.value ?? call.output;
  const cut = `[Cut: the result has ${formatNumber(delivery.size)} characters, or is nested too deep.]`;
  if (!isWhole(snapshot)) return say(`${delivery.text}\n${cut}`);
  const value = valueOf(snapshot);
  const structuredContent = outputSchema && isRecord(value) ? value : undefined;
  // A runtime may have wrapped the result, or made text of the tool's own envelope.
  const envelope = [value, valueOf(call.output)].find(isEnvelope);
  const result: JsonObject = envelope ?? { ...answer(delivery.text), structuredContent };
  const isFailed = call.status === 'tool-error';
  // The client would throw this result away, and the model would think that the tool had not run.
  const misfit = outputSchema && validate(outputSchema, result.structuredContent ?? null)[0];
  const refusal =
    toolResultFaults(result).find(isError)?.title ??
    (misfit && !isFailed && `it does not fit the outputSchema at structuredContent${misfit.pointer}`);
  if (refusal)
    return failure(`The tool ran, but MCP does not allow its result: ${refusal}. It returned: ${delivery.text}`);
  return {
    ...result,
    ...(isFailed && { isError: true }),
    ...(misfit && { structuredContent: undefined }),
  } as CallToolResult;
}

/** The call once it has ended, or why it was given up. */
async function run(page: ServedPage, tab: Tab, { tool, input, signal, timeout }: PageCall): Promise<CallRow | string> {
  const waits = new AbortController();
  const onProgress = ({ status }: CallRow): void => {
    if (status === 'running') void page.save();
    // Nobody is at this browser, so a form that waits for a person would wait for ever.
    if (status === 'waiting') waits.abort();
  };
  const call = await within(timeout * 1000, (late) => {
    const options = { signal: AbortSignal.any([signal, late, waits.signal]), onProgress };
    return whileAlive(tab, tab.session.run(tool, JSON.stringify(input), options));
  });
  if (waits.signal.aborted) return WAITING;
  return call ?? `The tool did not answer within ${timeout} s, so the call was cancelled. ${UNKNOWN}`;
}

/** What a tool's own answer cannot tell. */
function notesOn(call: CallRow): string[] {
  const { page, requests = [] } = call;
  const dialogs = page?.dialogs.map((dialog) => describeDialog(dialogOf(dialog))) ?? [];
  const failed = page?.hasLeft ? requests.filter(isFailedRequest).slice(-3) : [];
  return [
    ...dialogs.map((dialog) => `It opened a dialog, which no agent can answer: ${shortLine(dialog)}.`),
    ...failed.map((request) => `A request failed as it left the page: ${shortLine(describeRequest(request, call))}.`),
  ];
}

export async function callPageTool(page: ServedPage, tab: Tab, request: PageCall): Promise<CallToolResult> {
  const place = (): string => `${surfaceOf(tab.session.model).top?.id} ${tab.page.url()}`;
  const from = place();
  let call: CallRow | string;
  try {
    call = await run(page, tab, request);
  } catch (error) {
    const aftermath = ` The tool was running. ${UNKNOWN} The next call loads the page afresh.`;
    return failure(shortLine(messageOf(error)) + (page.isLost(tab) ? aftermath : ''));
  }
  if (typeof call === 'string') return failure(call);
  try {
    // Waits for what the call set going, so that the tools of a page that it led to can be called at once.
    await whileAlive(tab, tab.session.pageWatch.settled(call));
    await tab.sync();
    if (place() !== from || isLeaving(tab)) await waitForRegistrations(tab);
  } catch {
    // The result stands, whatever has become of the page. The next request finds that out.
  }
  page.noteAddress();
  const result = fitted(resultOf(call, request.listing), request.listing.outputSchema !== undefined);
  const move = place() !== from && `The browser is now at ${await describePlace(tab)}.`;
  return withNotes(result, [...notesOn(call), move]);
}
