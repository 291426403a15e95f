import * as v from 'valibot';
import browser, { type Browser, type Runtime, type Scripting, type Tabs } from 'webextension-polyfill';
import { isRecord } from '../../src/common/json.ts';
import { corsErrorOf, preflightErrorOf } from '../../src/engine/calls/cors.ts';
import type { FinishedRequest } from '../../src/engine/calls/requests.ts';
import type { HarEntry } from '../../src/engine/mcp/over-http.ts';
import type { PageDocument } from '../../src/engine/model/types.ts';
import type { Arrival, Host, HostListener, Reach } from '../../src/engine/session/host.ts';
import { navigationScript } from '../../src/engine/session/navigation-script.ts';
import { type ExtensionMessage, PING_GLOBAL } from '../../src/events/channel.ts';
import type { Command } from '../../src/events/commands.ts';
import { type DocumentInfo, documentInfo } from '../../src/events/events.ts';
import { needsWatching, originToWatch } from '../../src/events/watched-origins.ts';
import { evaluate, HAS_WEBMCP_FLAG, network, readContent } from './chrome-devtools.ts';
import { expectOverrides, watchOrigin } from './origins.ts';
import { DevToolsCode } from './page-code.ts';

/** The page times a request, and the browser its preflight. */
const CLOCK_SLACK_MS = 5;

/** Everything in the Network panel, ended or not. */
function listRequests(): Promise<HarEntry[]> {
  return new Promise((resolve) => network.getHAR(({ entries = [] }) => resolve(entries)));
}

async function withCorsError(entry: FinishedRequest): Promise<FinishedRequest> {
  const { request, response, startedDateTime } = entry;
  if (response.status > 0) return { ...entry, _corsError: corsErrorOf(entry) };
  const preflight = (await listRequests()).findLast(
    (other) =>
      other.request.method === 'OPTIONS' &&
      other.request.url === request.url &&
      Date.parse(other.startedDateTime) >= Date.parse(startedDateTime) - CLOCK_SLACK_MS,
  );
  return { ...entry, _corsError: preflight && preflightErrorOf(preflight) };
}

/** Runs in a frame, and uses nothing from outside. A frame with no relay asks the worker for our scripts. */
function pingRelay(name: string, enter: ExtensionMessage): void {
  const world = globalThis as unknown as Record<string, (() => void) | undefined> & { chrome: Browser };
  if (world[name]) return world[name]();
  // At a document's start this runs just before the content scripts, which must not come twice.
  setTimeout(() => {
    if (!world[name]) world.chrome.runtime.sendMessage(enter).catch(() => undefined);
  });
}

function pingFrames(allFrames: boolean): Promise<unknown> {
  return browser.scripting.executeScript({
    target: { tabId: browser.devtools.inspectedWindow.tabId, allFrames },
    injectImmediately: true,
    func: pingRelay,
    args: [PING_GLOBAL, { type: 'enter' } satisfies ExtensionMessage],
  });
}

/** Asks every frame that is not yet connected to say hello, and says whether the page can be entered. */
async function pingPage(): Promise<Reach> {
  if (!browser.runtime?.id) return 'outdated';
  try {
    await pingFrames(false);
    // Not awaited, since one busy frame would hold up the answer.
    pingFrames(true).catch(() => undefined);
    return 'reached';
  } catch {
    return browser.runtime?.id ? 'forbidden' : 'outdated';
  }
}

/** Runs in a frame that has native WebMCP. It asks the browser's cache for the frame's response, and never the server. */
async function readCachedTrialHeader(): Promise<string | undefined> {
  const [load] = performance.getEntriesByType('navigation');
  if (!load?.name.startsWith('http') || !('modelContext' in document)) return undefined;
  const response = await fetch(load.name, {
    cache: 'only-if-cached',
    mode: 'same-origin',
    headers: { accept: 'text/html' },
  });
  return response.headers.get('origin-trial') ?? '';
}

/** A document that uses WebMCP says hello by itself. This finds the rest, and those of origins that are not watched. */
const PING_MS = 1000;

/** One port to each document of the inspected tab. */
export class ExtensionHost implements Host {
  readonly code = new DevToolsCode();
  readonly openRequests = listRequests;
  readonly #ports = new Map<string, { port: Runtime.Port; shownAt: number }>();
  /** The documents whose events have begun to arrive, so that their parting words would repeat them. */
  readonly #heard = new Set<string>();
  readonly #tabId = browser.devtools.inspectedWindow.tabId;
  #listener: HostListener | undefined;

  connect(listener: HostListener): void {
    const ping = async (): Promise<void> => {
      const reach = await pingPage();
      listener.reached(reach);
      if (reach === 'outdated') listener.ended(new Error('WebMCP Lens was updated or turned off.'));
    };
    this.#listener = listener;
    browser.runtime.onMessage.addListener((message: unknown, sender: Runtime.MessageSender) => {
      this.#hear(message as ExtensionMessage, sender);
      const isGreeted = sender.tab?.id === this.#tabId && (message as ExtensionMessage).type === 'hello';
      return isGreeted ? Promise.resolve(true) : undefined;
    });
    browser.devtools.network.onNavigated.addListener(() => void ping());
    // DevTools tells of a request only when its response has ended.
    network.onRequestFinished.addListener((request) => {
      const report = (entry: FinishedRequest): void => listener.requestFinished(entry, () => readContent(request));
      if (request.response._error === 'net::ERR_FAILED') void withCorsError(request).then(report);
      else report(request);
    });
    setInterval(() => void ping(), PING_MS);
    void ping();
  }

  send(doc: string, command: Command): boolean {
    const connection = this.#ports.get(doc);
    try {
      connection?.port.postMessage(command);
      return connection !== undefined;
    } catch {
      this.#close(doc);
      return false;
    }
  }

  navigate(url: string, arrival: Arrival): void {
    void watchOrigin(originToWatch({ url, origin: '' })).then(async () => {
      // An extension may not run code in some pages, such as about:blank.
      const hasRun = await evaluate(`${navigationScript(url, arrival)}, true`);
      if (!hasRun) await browser.tabs.update(this.#tabId, { url });
    });
  }

  expectOverrides = expectOverrides;

  async cachedTrialHeader({ id, origin, shownAt }: Pick<PageDocument, 'id' | 'origin' | 'shownAt'>): Promise<unknown> {
    // A miss prints an error in the page's console, which a developer with the flag on localhost need not see.
    if (shownAt > performance.timeOrigin || (HAS_WEBMCP_FLAG && !needsWatching(origin))) return undefined;
    const target = { tabId: this.#tabId, documentIds: [id] } as Scripting.InjectionTarget;
    const [frame] = await browser.scripting.executeScript({ target, func: readCachedTrialHeader });
    return frame?.result;
  }

  #hear(message: ExtensionMessage, sender: Runtime.MessageSender & { documentId?: string }): void {
    const { documentId: doc, frameId: frame = 0 } = sender;
    if (sender.tab?.id !== this.#tabId || !doc || !('info' in message) || !v.is(documentInfo, message.info)) return;
    if (message.type === 'hello') return this.#connect(doc, frame, message.info);
    if (this.#heard.has(doc)) return;
    if (!this.#ports.has(doc)) this.#listener?.opened(doc, frame, message.info);
    for (const batch of message.batches) this.#receive(doc, batch);
    this.#close(doc);
  }

  #connect(doc: string, frame: number, info: DocumentInfo): void {
    if (this.#ports.get(doc)?.shownAt === info.shownAt) return;
    if (this.#ports.has(doc)) this.#close(doc);
    const port = browser.tabs.connect(this.#tabId, { documentId: doc } as Tabs.ConnectConnectInfoType);
    this.#ports.set(doc, { port, shownAt: info.shownAt });
    const parts: unknown[] = [];
    port.onMessage.addListener((message) => {
      if (isRecord(message)) parts.push(message['part']);
      else this.#receive(doc, [...parts.splice(0), message].join(''));
    });
    port.onDisconnect.addListener(() => {
      // Reading the error marks it as handled. A document that has gone is no fault.
      Reflect.get(browser.runtime, 'lastError');
      if (this.#ports.get(doc)?.port === port) this.#close(doc);
    });
    this.#listener?.opened(doc, frame, info);
  }

  #receive(doc: string, batch: unknown): void {
    this.#heard.add(doc);
    this.#listener?.received(doc, batch);
  }

  #close(doc: string): void {
    this.#ports.delete(doc);
    this.#listener?.closed(doc);
  }
}
