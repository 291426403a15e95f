import { existsSync } from 'node:fs';
import { credentialMasker } from '../../../common/credentials.ts';
import { framesOf } from '../../../common/stack.ts';
import { firstOf, messageOf, plural } from '../../../common/text.ts';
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
import type { BrowserFlags, Tab } from '../shared/browser.ts';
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

interface Visit extends Pick<BrowserFlags, 'setup' | 'profile'> {
  exercise?: PageScript;
  probe?: ProbeScope;
}

/** Opens the page and runs the exercise. */
async function visit(tab: Tab, url: string, exercise: Visit['exercise'], watch: SignInWatch): Promise<string[]> {
  const notes = await openPage(tab, url);
  await watch.noteLanding();
  if (!exercise) return notes;
  await exercise({ page: tab.page, lens: tab.lens, url }).catch(async (error: unknown) => {
    // A sign-in page is the cause to report.
    if (!(await watch.whySignedOut())) throw error;
  });
  if (tab.parts.loading.size > 0) await waitForRegistrations(tab);
  return notes;
}

/** What the site needs and did not get. Its own origins are its pages', and those whose scripts registered something. */
function missingParts({ page, parts, session }: Tab, url: string): Promise<string[]> {
  const { tools, resources } = registeredSoFar(session.model);
  const scripts = [...tools, ...resources].flatMap(({ source }) => (source ? framesOf(source) : []));
  return parts.missing([url, page.url(), ...scripts.map((frame) => frame.url)]);
}

export async function checkPage(tab: Tab, url: string, { setup, profile, exercise, probe }: Visit): Promise<Checked> {
  const { lens, session } = tab;
  const watch = new SignInWatch(tab, url, setup);
  const notes = await visit(tab, url, exercise, watch).finally(() => watch.stop());
  const isLoading = tab.parts.loading.size > 0;
  const missing = firstOf(await missingParts(tab, url), 3);
  progress(`Auditing ${url}`);
  // It waits for the checks that need a moment.
  await lens.findings();
  const empty = countRegistered(session.model) === 0 ? await whyEmpty(tab) : undefined;
  let signedOut = empty ? undefined : await watch.whySignedOut();
  // Taken first, since a probe's calls may lead to other pages.
  const offers = [{ url, ...registeredSoFar(session.model) }];
  const isFit = !empty && !signedOut;
  const probed = isFit && probe ? await lens.probe({ scope: probe, onProgress: showProbing }) : undefined;
  if (probed) {
    notes.push(...describeProbe(probed));
    await lens.findings();
  }
  const items = itemsIn(session.log);
  // A script that failed is the reason why a page is empty, which is a verdict.
  const losses = [...lostParts(session.log), ...(empty && !isLoading ? [] : missing)];
  if (isFit && (exercise || probe) && (setup || profile)) {
    signedOut = await watch.whyLoginWasLost().catch((error: unknown) => void losses.push(messageOf(error)));
  }
  const failures: Checked['failures'] = signedOut ? [{ kind: 'sign-in', detail: signedOut }] : [];
  const [hasSignInForm, problem] = [watch.hasForm, lossProblem(losses)];
  return { target: url, ...items, notes, empty, failures, offers, hasSignInForm, probe: probed, problem };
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
