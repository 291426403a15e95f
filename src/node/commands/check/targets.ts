import { existsSync } from 'node:fs';
import type { HTTPResponse } from 'puppeteer-core';
import { credentialMasker } from '../../../common/credentials.ts';
import { plural } from '../../../common/format.ts';
import { messageOf } from '../../../common/text.ts';
import { findingsIn } from '../../../engine/audit/auditor.ts';
import { type Offer, recordedOffers } from '../../../engine/audit/baseline/pages.ts';
import { lostParts } from '../../../engine/audit/findings.ts';
import { isSignInPage } from '../../../engine/calls/sign-in.ts';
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
import { asksToSignIn, countRegistered, openPage, SIGN_IN, whyEmpty } from '../shared/open-page.ts';
import { progress } from '../shared/terminal.ts';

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

/** Another scheme, a `www.` or another query makes no other page. */
function isSamePage(...urls: [string, string]): boolean {
  const [one, other] = urls.map((url) => {
    const { hostname, pathname, hash } = new URL(url);
    return hostname.replace(/^www\./, '') + pathname.replace(/\/$/, '') + hash.replace(/^#\/?$|\?.*/s, '');
  });
  return one === other;
}

function showProbing({ tool, done, total }: ProbeProgress): void {
  progress(`Probing ${tool} (${done + 1} of ${total})`);
}

export async function checkPage(tab: Tab, url: string, exercise?: PageScript, scope?: ProbeScope): Promise<Checked> {
  const { page, lens, session } = tab;
  // Only a page that has moved is redirected for good, even if it has a password field.
  let home = url;
  const followMove = (response: HTTPResponse): void => {
    if (![301, 308].includes(response.status()) || !isSamePage(response.url(), home)) return;
    const next = URL.parse(response.headers().location ?? '', home)?.href;
    if (next && !isSignInPage({ url: next })) home = next;
  };
  page.on('response', followMove);
  const notes = await openPage(tab, url).finally(() => page.off('response', followMove));
  const hasSignInForm = await asksToSignIn(tab, url);
  const wasSentOn = !isSamePage(page.url(), home);
  // An exercise may sign in by itself.
  const isTurnedAway = (): boolean => hasSignInForm && wasSentOn && !isSamePage(page.url(), home);
  await exercise?.({ page, lens, url }).catch((error: unknown) => {
    if (!isTurnedAway()) throw error;
  });
  progress(`Auditing ${url}`);
  // It waits for the checks that need a moment.
  await lens.findings();
  const empty = countRegistered(session.model) === 0 ? await whyEmpty(tab) : undefined;
  const detail = `The site sent its visitor to a login page: ${SIGN_IN}.`;
  const failures: Checked['failures'] = isTurnedAway() && !empty ? [{ kind: 'sign-in', detail }] : [];
  // Taken first, since a probe's calls may lead to other pages.
  const offers = [{ url, ...registeredSoFar(session.model) }];
  const probe = scope && !empty && !isTurnedAway() ? await lens.probe({ scope, onProgress: showProbing }) : undefined;
  if (probe) {
    notes.push(...describeProbe(probe));
    await lens.findings();
  }
  const problem = lossProblem(lostParts(session.log));
  return { target: url, ...itemsIn(session.log), notes, empty, failures, offers, hasSignInForm, probe, problem };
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
