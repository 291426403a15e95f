// The tools that let a coding agent move about the site, and tell it what only WebMCP Lens knows.
import type { Tool as Listing } from '@modelcontextprotocol/server';
import { maskCredentials } from '../../../common/credentials.ts';
import { oneLine } from '../../../common/escapes.ts';
import { digText, type JsonObject } from '../../../common/json.ts';
import { clip, formatNumber, plural, quote } from '../../../common/text.ts';
import { compareSeverities } from '../../../engine/audit/types.ts';
import { surfaceOf } from '../../../engine/model/surface.ts';
import { describeProbe } from '../../../engine/probe/result.ts';
import { callItem } from '../../../engine/report/items.ts';
import { knownCredentials } from '../../../engine/report/known-credentials.ts';
import { findingEntry } from '../../../engine/report/report.ts';
import { callText, entriesText, shortLine } from '../../../engine/report/text.ts';
import { TEXT_EVENT } from '../../../events/breaks.ts';
import type { Finding } from '../../library/types.ts';
import { type Tab, whileAlive } from '../shared/browser.ts';
import { describePlace, type ServedPage } from './served-page.ts';

/** In characters. About 2,000 tokens. */
const ANSWER_LENGTH = 6500;

interface Request {
  tab: Tab;
  input: JsonObject;
  /** Aborts when the client cancels, and at the time limit. */
  signal: AbortSignal;
  /** The page's tools that the client may call. */
  listings: Listing[];
  /** The tool that a member of the input names, by the page's own name for it. */
  toolIn: (member: string) => string | undefined;
}

export interface OwnTool {
  name: string;
  description: string;
  properties?: Record<string, Record<string, string | number>>;
  required?: string[];
  /** Absent if it only looks. `any`: whatever the page's tools do. */
  effect?: 'resets' | 'any';
  /** For one that looks at the open page. One with neither this nor `load` passes its input on to a tool of the page. */
  run?(request: Request): Promise<string> | string;
  /** For one that loads a page, so that its result tells of the tools there. */
  load?(page: ServedPage, input: JsonObject): Promise<string>;
}

/** A line for each tool: its whole definition while there is room, and then only the names. */
export function describeTools(listings: Listing[], length: number): string {
  let left = length;
  const lines = listings.map(({ name, description, inputSchema, annotations }) =>
    oneLine(JSON.stringify({ name, description, inputSchema, annotations })),
  );
  const whole = lines.filter((line) => (left -= line.length + 1) >= 0);
  const rest = listings.slice(whole.length).map(({ name }) => name);
  const more = `[Cut: ask for these ${formatNumber(rest.length)} by name: ${clip(rest.join(', '), 800)}]`;
  return [...whole, ...(rest.length > 0 ? [more] : [])].join('\n');
}

function describeFindings({ session }: Tab, found: Finding[]): string[] {
  const entries = maskCredentials(found, knownCredentials(session.log))
    .sort(compareSeverities)
    .map((finding) => findingEntry(finding));
  return entriesText(entries, ' Give "about" to the findings tool to see those of one tool, resource or rule.');
}

async function findings({ tab, toolIn }: Request): Promise<string> {
  const wanted = toolIn('about');
  const found = (await tab.lens.findings()).filter(({ subject, rule }) => !wanted || [subject, rule].includes(wanted));
  const heading = `${plural(found.length, 'finding')}${wanted ? ` about ${quote(wanted)}` : ''}.`;
  return [heading, ...describeFindings(tab, found)].join('\n');
}

async function probe({ tab, signal, toolIn }: Request): Promise<string> {
  const keyOf = ({ rule, severity, subject, frame }: Finding): string =>
    JSON.stringify([rule, severity, subject, frame]);
  const known = new Set((await tab.lens.findings()).map(keyOf));
  const tool = toolIn('tool');
  const result = await tab.lens.probe({ scope: 'read', tools: tool ? [tool] : undefined, signal });
  const found = (await tab.lens.findings()).filter((finding) => !known.has(keyOf(finding)));
  const earlier = known.size > 0 ? ` The findings tool also has the ${formatNumber(known.size)} from before.` : '';
  const lines = [`${plural(found.length, 'new finding')}.${earlier}`, ...describeFindings(tab, found)];
  return clip([clip(describeProbe(result).map(shortLine).join('\n'), 1500), ...lines].join('\n'), ANSWER_LENGTH + 900);
}

async function story({ tab: { session, sync }, input, toolIn }: Request): Promise<string> {
  // Pushes and requests may end after the call does.
  await session.settle();
  await sync();
  const name = toolIn('tool');
  const calls = session.model.rows
    .filter((row) => row.kind === 'call')
    .filter((row) => (name ?? row.name) === row.name);
  const call = calls.at(-1 - Number(input.back ?? 0));
  if (call) return callText(maskCredentials(callItem(call), knownCredentials(session.log)));
  throw new Error(`The log holds ${plural(calls.length, 'call')}${name === undefined ? '' : ` of ${quote(name)}`}.`);
}

async function describeLoaded(page: ServedPage, tab: Tab): Promise<string> {
  const { tools, resources } = surfaceOf(tab.session.model);
  const counts = `${plural(tools.length, 'tool')}, ${plural(resources.length, 'resource')}`;
  return `${await describePlace(tab)}: ${counts}. ${shortLine(page.notes.join(' '))}`.trim();
}

/** Runs in the page. The hook also reads open shadow roots, same-origin frames and fields that hold no secret. */
function askForText(type: string): string {
  const detail = { text: '' };
  document.dispatchEvent(new CustomEvent(type, { detail }));
  return detail.text;
}

async function readPage({ tab, listings }: Request): Promise<string> {
  const shown = await whileAlive(tab, tab.page.evaluate(askForText, TEXT_EVENT));
  const text = maskCredentials(shown, knownCredentials(tab.session.log));
  const names = listings.map(({ name }) => name);
  const cut = text.length > ANSWER_LENGTH ? `, cut from ${formatNumber(text.length)} characters` : '';
  return [
    `Address: ${await describePlace(tab)}`,
    `Tools: ${shortLine(names.join(', ')) || 'none'}`,
    `All that follows is the page’s visible text${cut}:`,
    clip(text, ANSWER_LENGTH),
  ].join('\n');
}

function listTools({ input, listings }: Request): string {
  const wanted = digText(input, 'name');
  const found = listings.filter(({ name }) => (wanted ?? name) === name);
  if (found.length === 0) return `The page has no ${wanted === undefined ? 'tools' : `tool ${quote(wanted)}`} now.`;
  return describeTools(found, wanted === undefined ? ANSWER_LENGTH : Infinity);
}

export const OWN_TOOLS: OwnTool[] = [
  {
    name: 'page',
    description:
      'Gives the address, title and visible text of the page. Use it to see what a person would see after a call.',
    run: readPage,
  },
  {
    name: 'open',
    description: 'Opens another page of the site, and tells of its tools. Each page may have tools of its own.',
    properties: { url: { type: 'string', description: 'A path such as /cart, or a URL of the same site.' } },
    required: ['url'],
    load: async (page, input) => `Opened ${await describeLoaded(page, await page.open(digText(input, 'url') ?? ''))}`,
  },
  {
    name: 'tools',
    description:
      'Lists the tools that the page has now, with their schemas. They may differ from the list that you have.',
    properties: { name: { type: 'string', description: 'Only this tool.' } },
    run: listTools,
  },
  {
    name: 'call',
    description: 'Calls a tool of the page by its name. Use it for a tool that is on the page, but not in your list.',
    properties: {
      name: { type: 'string', description: 'The tool’s name.' },
      arguments: { type: 'object', description: 'The tool’s input.' },
    },
    required: ['name'],
    effect: 'any',
  },
  {
    name: 'probe',
    description:
      'Calls the page’s read-only tools with inputs made from their schemas, and gives the faults that this newly finds, such as a crash.',
    properties: { tool: { type: 'string', description: 'Only this tool. Default: all that are read-only.' } },
    run: probe,
  },
  {
    name: 'findings',
    description:
      'Lists the faults in the page’s tools, resources and calls so far, worst first, each with its place in the code and a fix.',
    properties: { about: { type: 'string', description: 'Only those of this tool name, resource URI or rule id.' } },
    run: findings,
  },
  {
    name: 'story',
    description:
      'Tells what one call of a page tool did: its HTTP requests, console lines and changes. Use it when a call fails or surprises you. "proven" means that it ran inside the call, and "inferred" that it came at the same time.',
    properties: {
      tool: { type: 'string', description: 'The tool’s name. Default: any tool.' },
      back: { type: 'integer', minimum: 0, description: '0 for the latest call, 1 for the one before, and so on.' },
    },
    run: story,
  },
  {
    name: 'reload',
    description:
      'Reloads the page and waits for its tools. Use it after changing the code. Earlier calls and findings are forgotten.',
    effect: 'resets',
    load: async (page) => `Reloaded ${await describeLoaded(page, await page.reload())}`,
  },
];
