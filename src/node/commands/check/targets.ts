import { existsSync } from 'node:fs';
import { credentialMasker } from '../../../common/credentials.ts';
import { firstOf, plural } from '../../../common/format.ts';
import { framesOf } from '../../../common/stack.ts';
import { messageOf, withoutQuery } from '../../../common/text.ts';
import { findingsIn } from '../../../engine/audit/auditor.ts';
import { type Offer, recordedOffers } from '../../../engine/audit/baseline/pages.ts';
import { lostParts } from '../../../engine/audit/findings.ts';
import type { EventLog } from '../../../engine/log/event-log.ts';
import { trafficOf } from '../../../engine/mcp/live-traffic.ts';
import { exchangeStatus } from '../../../engine/mcp/status.ts';
import { surfaceOf } from '../../../engine/model/surface.ts';
import type { Model } from '../../../engine/model/types.ts';
import { describeProbe, type ProbeProgress, type ProbeResult, type ProbeScope } from '../../../engine/probe/result.ts';
import { callItem, findingItem, resourceItem, toolItem } from '../../../engine/report/items.ts';
import { knownCredentials } from '../../../engine/report/known-credentials.ts';
import type { Call, Finding, Resource, Tool } from '../../library/types.ts';
import type { Tab } from '../shared/browser.ts';
import { openRecording, type PageScript } from '../shared/inputs.ts';
import { countRegistered, openPage, waitForRegistrations, whyEmpty } from '../shared/open-page.ts';
import { progress } from '../shared/terminal.ts';
import { SignInWatch } from './sign-in.ts';

/** What came of one page or recording. */
export interface Checked {
  /** The page's URL, or the recording's file. */
  target: string;
  tools: Tool[];
  resources: Resource[];
  calls: Call[];
  findings: Finding[];
  notes: string[];
  /** Set if it never had a tool or a resource: the likely reason. */
  empty?: string;
  /** Why it does not pass, whatever its findings. */
  failures: { kind: 'sign-in' | 'not-in-baseline'; detail: string }[];
  /** For a baseline. All that a live page registered counts, so --exercise can bring in the tools of other routes. */
  offers?: Offer[];
  hasSignInForm?: boolean;
  probe?: ProbeResult;
  /** Why it could not be checked, or not all of it. */
  problem?: string;
}

/** A name that is no address is a file even if it is missing, so that the message is about a file. */
export function isFile(target: string): boolean {
  if (/^https?:\/\//i.test(target)) return false;
  return /^[./\\~]|^[^:]*\.(jsonl?|ndjson|har|txt)$/i.test(target) || existsSync(target);
}

export function unchecked(target: string, error: unknown): Checked {
  const lists = { tools: [], resources: [], calls: [], findings: [], notes: [], failures: [] };
  return { target, ...lists, problem: messageOf(error) };
}

/** All that there was at any time, since a run may have left its page. */
function itemsIn(log: EventLog): Pick<Checked, 'tools' | 'resources' | 'calls' | 'findings'> {
  const { model } = log;
  const { tools, resources } = surfaceOf(model);
  const mask = credentialMasker(knownCredentials(log));
  const withGone = <Item extends { id: string }>(live: Item[], all: Item[]): Item[] => {
    const ids = new Set(live.map(({ id }) => id));
    return [...live, ...all.filter(({ id }) => !ids.has(id))];
  };
  const all = registeredSoFar(model);
  return {
    tools: withGone(tools, all.tools).map(toolItem),
    resources: withGone(resources, all.resources).map(resourceItem),
    calls: model.rows.filter((row) => row.kind === 'call').map((row) => mask(callItem(row))),
    findings: mask(findingsIn(log, { withEnded: true }).map(findingItem)),
  };
}

function lossProblem(losses: string[]): string | undefined {
  return losses.length > 0 ? `A part of the run was lost, and so not checked. ${losses.join(' ')}` : undefined;
}

/** Each tool and resource as it was last defined, even if it has gone. */
function registeredSoFar({ toolLogs, resourceLogs }: Model): Pick<Offer, 'tools' | 'resources'> {
  const latest = <Item>(logs: Map<string, { latest?: Item }>): Item[] =>
    [...logs.values()].flatMap((log) => log.latest ?? []);
  return { tools: latest(toolLogs), resources: latest(resourceLogs) };
}

function showProbing({ tool, done, total }: ProbeProgress): void {
  progress(`Probing ${tool} (${done + 1} of ${total})`);
}

interface Visit {
  setup?: string;
  exercise?: PageScript;
  probe?: ProbeScope;
}

/** Opens the page and runs the exercise. */
async function visit(tab: Tab, url: string, { setup, exercise }: Visit, watch: SignInWatch): Promise<string[]> {
  const notes = await openPage(tab, url);
  await watch.noteLanding();
  if (!exercise) return notes;
  await exercise({ page: tab.page, lens: tab.lens, url }).catch(async (error: unknown) => {
    // A sign-in page is the cause to report.
    if (!(await watch.whySignedOut(setup))) throw error;
  });
  if (tab.loading.size > 0) await waitForRegistrations(tab);
  return notes;
}

/** The site's own scripts and frames that have not come. Another party's, such as an advert's, hold none of its tools. */
function stillLoading({ page, loading, session }: Tab): string[] {
  const { tools, resources } = registeredSoFar(session.model);
  const scripts = [...tools, ...resources].flatMap(({ source }) => (source ? framesOf(source) : []));
  const own = new Set([page.url(), ...scripts.map(({ url }) => url)].map((url) => URL.parse(url)?.origin));
  // A frame that has begun to arrive may be a stream, which never ends.
  const awaited = [...loading].filter((request) => !request.isNavigationRequest() || !request.response());
  return awaited.map((request) => withoutQuery(request.url())).filter((url) => own.has(URL.parse(url)?.origin));
}

export async function checkPage(tab: Tab, url: string, options: Visit): Promise<Checked> {
  const { lens, session } = tab;
  const watch = new SignInWatch(tab, url);
  const notes = await visit(tab, url, options, watch).finally(() => watch.stop());
  const late = firstOf(stillLoading(tab), 3).join(', ');
  progress(`Auditing ${url}`);
  // It waits for the checks that need a moment.
  await lens.findings();
  const empty = countRegistered(session.model) === 0 ? await whyEmpty(tab) : undefined;
  const detail = empty ? undefined : await watch.whySignedOut(options.setup);
  const failures: Checked['failures'] = detail ? [{ kind: 'sign-in', detail }] : [];
  // Taken first, since a probe's calls may lead to other pages.
  const offers = [{ url, ...registeredSoFar(session.model) }];
  const scope = empty || detail ? undefined : options.probe;
  const probe = scope && (await lens.probe({ scope, onProgress: showProbing }));
  if (probe) {
    notes.push(...describeProbe(probe));
    await lens.findings();
  }
  const problem = lossProblem([...lostParts(session.log), ...(late ? [`${late} did not load in time.`] : [])]);
  return {
    target: url,
    ...itemsIn(session.log),
    notes,
    empty,
    failures,
    offers,
    hasSignInForm: watch.hasForm,
    probe,
    problem,
  };
}

export async function checkRecording(file: string, isForBaseline: boolean): Promise<Checked> {
  progress(`Reading ${file}`);
  const { header, log, problems } = await openRecording(file);
  const { messages } = log.model;
  // A server's messages, as `tap` records them, come with no page that could register anything.
  const isOfServer = header.streamed === true || messages[0]?.stdio === true;
  const isUnfinished = header.taps?.some(({ pid }) => pid !== undefined) === true;
  const isWaiting = isUnfinished && trafficOf(log.model).exchanges.some((one) => exchangeStatus(one) === 'pending');
  const losses = isWaiting ? ['A request was waiting for its answer where the tap’s file ends.'] : [];
  const unfit = `${file} was exported for sharing, so it has no definitions for a baseline.`;
  return {
    target: file,
    ...itemsIn(log),
    failures: [],
    offers: isForBaseline ? recordedOffers(log.events) : [],
    notes: [
      ...(messages.length > 0 || isOfServer ? [plural(messages.length, 'MCP message')] : []),
      ...(isUnfinished ? ['Its tap was killed, or is still running.'] : []),
    ],
    empty: countRegistered(log.model) === 0 && !isOfServer ? 'None was registered while it was recorded.' : undefined,
    problem:
      problems.length > 0
        ? `Could not read all of ${file}: ${[...problems, ...lostParts(log, 'invalid')].join(' ')}`
        : (lossProblem([...lostParts(log), ...losses]) ?? (isForBaseline && header.shared ? unfit : undefined)),
  };
}
