// The tools that tell a coding agent what only WebMCP Lens knows.
import { oneLine } from '../../../common/escapes.ts';
import { formatDuration, formatNumber, plural } from '../../../common/format.ts';
import { digText, type JsonObject } from '../../../common/json.ts';
import { placeOf, type Source } from '../../../common/stack.ts';
import { clip, headlineOf, quote, withoutQuery } from '../../../common/text.ts';
import { compareSeverities } from '../../../engine/audit/types.ts';
import { describeRequest, isFailedRequest } from '../../../engine/calls/story.ts';
import { surfaceOf } from '../../../engine/model/surface.ts';
import type { CallRow } from '../../../engine/model/types.ts';
import { effectsOf } from '../../../engine/resources/call-effects.ts';
import { validate } from '../../../engine/schema/validate.ts';
import { isFaultLevel } from '../../../events/digest.ts';
import type { Finding } from '../../library/types.ts';
import type { Tab } from '../shared/browser.ts';
import type { ServedPage } from './served-page.ts';
import { answer, failure, type ServedTool } from './tools.ts';

const PREFIX = 'webmcp_lens_';
/** In characters. About 2,000 tokens. */
const ANSWER_LENGTH = 8000;
const LINE_LENGTH = 400;

/** Page text on one line, so that it cannot pass for a line of ours. */
function short(text: string): string {
  const line =
    text.length > LINE_LENGTH ? `${clip(text, LINE_LENGTH)} [cut from ${formatNumber(text.length)} characters]` : text;
  return oneLine(line);
}

function at(source: Source | undefined): string {
  const place = source && placeOf(source);
  return place ? ` at ${short(withoutQuery(place.url))}:${place.line}:${place.column}` : '';
}

/** As many entries as fit, and a line that says how many did not. */
function fitting(entries: string[], length: number, { omitted = 0, advice = '' }): string[] {
  let left = length;
  const kept = entries.filter((entry) => (left -= entry.length + 1) >= 0);
  const rest = entries.length - kept.length + omitted;
  return rest > 0 ? [...kept, `[Cut: ${formatNumber(rest)} more.${advice}]`] : kept;
}

function describeFinding({ severity, rule, subject, title, count, evidence, source, fix }: Finding): string {
  const times = count > 1 ? ` (${formatNumber(count)} times)` : '';
  return `${severity} ${rule}: ${short(subject)}${at(source)}\n  ${title}${times}. ${short(evidence)}\n  Fix: ${short(fix)}`;
}

async function findings({ lens }: Tab, input: JsonObject): Promise<string> {
  const wanted = digText(input, 'about');
  const found = (await lens.findings())
    .filter(({ subject, rule }) => wanted === undefined || subject === wanted || rule === wanted)
    .sort(compareSeverities);
  const heading = `${plural(found.length, 'finding')}${wanted === undefined ? '' : ` about ${quote(wanted)}`}.`;
  const advice = ' Give "about" to see those of one tool, resource or rule.';
  return [heading, ...fitting(found.map(describeFinding), ANSWER_LENGTH - 300, { advice })].join('\n');
}

function section(title: string, entries: string[], omitted?: number): string[] {
  const lines = fitting(
    entries.map((entry) => `- ${entry}`),
    ANSWER_LENGTH / 4,
    { omitted },
  );
  return lines.length > 0 ? [`${title}:`, ...lines] : [`${title}: none.`];
}

function storyOf(call: CallRow): string {
  const { name, status, duration, input, output, error, requests = [], logs = [], omitted } = call;
  // If a list must be cut, what went wrong is what should be left.
  const sent = [...requests.filter(isFailedRequest), ...requests.filter((request) => !isFailedRequest(request))];
  const lines = [
    ...logs.filter(({ level }) => isFaultLevel(level)),
    ...logs.filter(({ level }) => !isFaultLevel(level)),
  ];
  return [
    `${short(name)}: ${status}${duration === undefined ? '' : ` in ${formatDuration(duration)}`}`,
    `Input: ${short(input.json)}`,
    error ? `Error: ${short(headlineOf(error))}${at(error.source)}` : `Output: ${short(output?.json ?? 'none')}`,
    ...section(
      'Requests',
      sent.map(
        (one) =>
          `${short(describeRequest(one, call))} (${one.link})${at(one.source)}${one.body ? `, body: ${short(one.body)}` : ''}`,
      ),
      omitted?.requests,
    ),
    ...section(
      'Console',
      lines.map(({ level, text, link, source }) => `${level}: ${short(text)} (${link})${at(source)}`),
      omitted?.logs,
    ),
    ...section(
      'Changes',
      effectsOf(call).map(({ uri, summary, link }) => `${short(`${uri}: ${summary}`)} (${link})`),
    ),
  ].join('\n');
}

async function story({ session, sync }: Tab, input: JsonObject): Promise<string> {
  // Pushes and requests may end after the call does.
  await session.settle();
  await sync();
  const name = digText(input, 'tool');
  const calls = session.model.rows.filter(
    (row): row is CallRow => row.kind === 'call' && (name ?? row.name) === row.name,
  );
  const call = calls.at(-1 - Number(input.back ?? 0));
  if (call) return storyOf(call);
  throw new Error(`The log holds ${plural(calls.length, 'call')}${name === undefined ? '' : ` of ${quote(name)}`}.`);
}

async function reload(page: ServedPage): Promise<string> {
  const tab = await page.reload();
  const { tools, resources } = surfaceOf(tab.session.model);
  const counts = `${plural(tools.length, 'tool')}, ${plural(resources.length, 'resource')}`;
  return `Reloaded ${short(withoutQuery(tab.page.url()))}: ${counts}. ${short(await page.note(tab))}`.trim();
}

/** The prefix grows until none of the page's names starts with it. */
export function ownTools(page: ServedPage, tab: Tab, ofPage: ServedTool[]): ServedTool[] {
  let prefix = PREFIX;
  const isTaken = ({ listing }: ServedTool): boolean => listing.name.startsWith(prefix);
  while (ofPage.some(isTaken)) prefix += '_';
  const ownTool = (
    name: string,
    description: string,
    properties: Record<string, Record<string, string | number>>,
    work: (input: JsonObject) => Promise<string>,
  ): ServedTool => {
    const inputSchema = { type: 'object', properties, additionalProperties: false } as const;
    const annotations = { readOnlyHint: name !== 'reload', destructiveHint: false };
    return {
      listing: { name: prefix + name, description, inputSchema, annotations },
      async call(input) {
        const [problem] = validate(inputSchema, input);
        return problem ? failure(short(`${problem.pointer.slice(1)}: ${problem.message}`)) : answer(await work(input));
      },
    };
  };
  return [
    ownTool(
      'findings',
      'Lists the faults in the page’s tools, resources and calls so far, worst first, each with its place in the code and a fix.',
      { about: { type: 'string', description: 'Only those of this tool name, resource URI or rule id.' } },
      (input) => findings(tab, input),
    ),
    ownTool(
      'story',
      'Tells what one call of a page tool did: its HTTP requests, console lines and changes to resources. Use it when a call fails or surprises you. "proven" means that it ran inside the call, and "inferred" that it came at the same time.',
      {
        tool: { type: 'string', description: 'The tool’s name. Default: any tool.' },
        back: { type: 'integer', minimum: 0, description: '0 for the latest call, 1 for the one before, and so on.' },
      },
      (input) => story(tab, input),
    ),
    ownTool(
      'reload',
      'Reloads the page and waits for its tools. Use it after changing the code. Earlier calls and findings are forgotten.',
      {},
      () => reload(page),
    ),
  ];
}
