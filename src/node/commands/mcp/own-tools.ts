// The tools that tell a coding agent what only WebMCP Lens knows.
import { maskCredentials } from '../../../common/credentials.ts';
import { plural } from '../../../common/format.ts';
import { digText, type JsonObject } from '../../../common/json.ts';
import { quote, withoutQuery } from '../../../common/text.ts';
import { compareSeverities } from '../../../engine/audit/types.ts';
import { surfaceOf } from '../../../engine/model/surface.ts';
import type { CallRow } from '../../../engine/model/types.ts';
import { callItem } from '../../../engine/report/items.ts';
import { knownCredentials } from '../../../engine/report/known-credentials.ts';
import { findingEntry } from '../../../engine/report/report.ts';
import { callText, entriesText, shortLine } from '../../../engine/report/text.ts';
import { validate } from '../../../engine/schema/validate.ts';
import type { Tab } from '../shared/browser.ts';
import type { ServedPage } from './served-page.ts';
import { answer, failure, type ServedTool } from './tools.ts';

const PREFIX = 'webmcp_lens_';

async function findings({ lens, session }: Tab, input: JsonObject): Promise<string> {
  const wanted = digText(input, 'about');
  const found = maskCredentials(await lens.findings(), knownCredentials(session.log))
    .filter(({ subject, rule }) => wanted === undefined || subject === wanted || rule === wanted)
    .sort(compareSeverities);
  const heading = `${plural(found.length, 'finding')}${wanted === undefined ? '' : ` about ${quote(wanted)}`}.`;
  const advice = ' Give "about" to see those of one tool, resource or rule.';
  return [
    heading,
    ...entriesText(
      found.map((finding) => findingEntry(finding)),
      advice,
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
  if (call) return callText(maskCredentials(callItem(call), knownCredentials(session.log)));
  throw new Error(`The log holds ${plural(calls.length, 'call')}${name === undefined ? '' : ` of ${quote(name)}`}.`);
}

async function reload(page: ServedPage): Promise<string> {
  const tab = await page.reload();
  const { tools, resources } = surfaceOf(tab.session.model);
  const counts = `${plural(tools.length, 'tool')}, ${plural(resources.length, 'resource')}`;
  return `Reloaded ${shortLine(withoutQuery(tab.page.url()))}: ${counts}. ${shortLine(await page.note(tab))}`.trim();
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
        return problem
          ? failure(shortLine(`${problem.pointer.slice(1)}: ${problem.message}`))
          : answer(await work(input));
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
