// The page's tools, as MCP has them.
import type { CallToolResult, Tool as Listing } from '@modelcontextprotocol/server';
import { formatNumber } from '../../../common/format.ts';
import { isRecord, type JsonObject } from '../../../common/json.ts';
import { deliveredText } from '../../../engine/calls/delivery.ts';
import { isEnvelope } from '../../../engine/calls/envelope.ts';
import { isError } from '../../../engine/mcp/faults.ts';
import { tool as toolShape, toolResultFaults } from '../../../engine/mcp/rules/content.ts';
import { checkShape } from '../../../engine/mcp/rules/shape.ts';
import { isWhole, valueOf } from '../../../engine/model/snapshots.ts';
import { frameLabel, surfaceOf } from '../../../engine/model/surface.ts';
import type { CallRow, Tool } from '../../../engine/model/types.ts';
import { schemaProblems, validate } from '../../../engine/schema/validate.ts';
import type { Tab } from '../shared/browser.ts';

export interface ServedTool {
  listing: Listing;
  call(input: JsonObject, signal: AbortSignal): Promise<CallToolResult>;
}

const WAITING =
  'The form was filled in, but only a person can submit it, since it has no toolautosubmit. Nothing was sent.';

export function answer(text: string): CallToolResult {
  return { content: [{ type: 'text', text }] };
}

export function failure(text: string): CallToolResult {
  return { ...answer(text), isError: true };
}

/** A client refuses the whole list for one tool that breaks MCP's rules, so the parts that do are left out. */
function listingOf(tool: Tool, name: string): Listing {
  const { title, description, inputSchema, outputSchema, safety } = tool;
  const fits = (part: JsonObject): boolean =>
    !checkShape(toolShape, 'tool', { name, inputSchema: { type: 'object' }, ...part }).some(isError);
  const input = { type: 'object', ...(isRecord(inputSchema) && inputSchema) };
  const hints = Object.entries(tool.annotations).filter(([hint, value]) => fits({ annotations: { [hint]: value } }));
  const annotations = Object.fromEntries(hints);
  if (safety === 'read' || annotations.readOnlyHint) annotations.readOnlyHint = safety === 'read';
  // MCP has no consequentialHint, and this is how its clients know to ask first.
  if (safety === 'destructive') annotations.destructiveHint ??= true;
  return {
    name,
    title,
    description: name === tool.name ? description : `${description} (In the frame ${frameLabel(tool.document)}.)`,
    inputSchema: fits({ inputSchema: input }) ? input : { type: 'object' },
    outputSchema: fits({ outputSchema }) && schemaProblems(outputSchema).length === 0 ? outputSchema : undefined,
    annotations,
  } as Listing;
}

function resultOf(call: CallRow, { outputSchema }: Listing): CallToolResult {
  const delivery = deliveredText(call);
  if (!delivery) {
    const left = 'The page went away before the tool answered. It may have navigated.';
    return failure(
      call.status === 'interrupted'
        ? left
        : call.error?.message || call.error?.name || `The call ended as ${call.status}.`,
    );
  }
  const snapshot = call.delivered?.value ?? call.output;
  if (!isWhole(snapshot)) {
    const text = `${delivery.text}\n[Cut: the result has ${formatNumber(delivery.size)} characters, or is nested too deep.]`;
    return outputSchema ? failure(text) : answer(text);
  }
  const value = valueOf(snapshot);
  const structuredContent = outputSchema && isRecord(value) ? value : undefined;
  // A runtime may have wrapped the result, or made text of the tool's own envelope.
  const envelope = [value, valueOf(call.output)].find(isEnvelope);
  const result: JsonObject = envelope ?? { ...answer(delivery.text), structuredContent };
  const isFailed = call.status === 'tool-error';
  // The client would throw this result away, and the model would think that the tool had not run.
  const misfit = outputSchema && !isFailed ? validate(outputSchema, result.structuredContent ?? null)[0] : undefined;
  const refusal =
    toolResultFaults(result).find(isError)?.title ??
    (misfit && `it does not fit the outputSchema at structuredContent${misfit.pointer}`);
  if (refusal)
    return failure(`The tool ran, but MCP does not allow its result: ${refusal}. It returned: ${delivery.text}`);
  return { ...result, ...(isFailed && { isError: true }) } as CallToolResult;
}

function run(
  { session }: Tab,
  tool: Tool,
  listing: Listing,
  input: JsonObject,
  signal: AbortSignal,
): Promise<CallToolResult> {
  return new Promise((resolve, reject) => {
    const stop = new AbortController();
    // Nobody is at this browser, so a form that waits for a person would wait for ever.
    const onProgress = ({ status }: CallRow): void => {
      if (status !== 'waiting') return;
      resolve(failure(WAITING));
      stop.abort();
    };
    session
      .run(tool, JSON.stringify(input), { signal: AbortSignal.any([signal, stop.signal]), onProgress })
      .then((call) => resolve(resultOf(call, listing)))
      .catch(reject);
  });
}

/** Where frames share a name, the first keeps it, and the others get a number. */
export function pageTools(tab: Tab): ServedTool[] {
  const { tools } = surfaceOf(tab.session.model);
  const taken = new Set(tools.map(({ name }) => name));
  return tools.map((tool, index) => {
    let { name } = tool;
    if (name === tools[index - 1]?.name)
      for (let number = 2; taken.has(name); number++) name = `${tool.name}_${number}`;
    taken.add(name);
    const listing = listingOf(tool, name);
    return { listing, call: (input, signal) => run(tab, tool, listing, input, signal) };
  });
}
