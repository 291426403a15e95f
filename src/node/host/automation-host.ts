import { readFileSync } from 'node:fs';
import { setImmediate as nextTurn } from 'node:timers/promises';
import type { Protocol } from 'puppeteer-core';
import * as v from 'valibot';
import { getOrCreate } from '../../common/maps.ts';
import { within } from '../../common/within.ts';
import type { FinishedRequest } from '../../engine/calls/requests.ts';
import type { Arrival, Host, HostListener } from '../../engine/session/host.ts';
import { navigationScript } from '../../engine/session/navigation-script.ts';
import { NEXT_PAGE } from '../../engine/session/overrides.ts';
import { RELAY_WORLD, type RelayMessage, TO_HOST, TO_RELAY } from '../../events/automation.ts';
import type { Command } from '../../events/commands.ts';
import { documentInfo } from '../../events/events.ts';
import { builtPath } from '../launcher/paths.ts';
import { showCaughtErrors } from './caught-errors.ts';
import { ANSWER_LIMIT_MS, type Cdp, inEveryTarget } from './cdp.ts';
import { answerDialogs } from './dialogs.ts';
import type { Driver } from './driver.ts';
import { Network } from './network.ts';
import { DebuggerCode } from './page-code.ts';

/** The relay of one document. */
interface Relay {
  cdp: Cdp;
  contextId: number;
  frameId: string;
  /** Set while the session has the document open. */
  opened?: { doc: string; shownAt: number; canOverride: boolean };
  endLeaving?: () => void;
}

/** Reaches a Puppeteer or Playwright page over the DevTools protocol, with no extension. */
export class AutomationHost implements Host {
  readonly code = new DebuggerCode((doc) => this.#relays.get(doc));
  readonly network = new Network();
  readonly #scripts = pageScripts();
  /** By relay: the end of the task in which its document began to leave. */
  readonly #leaving = new Map<Relay, Promise<void>>();
  readonly #targets = new Set<Cdp>();
  /** By document. */
  readonly #relays = new Map<string, Relay>();
  readonly #frameNumbers = new Map<string, number>();
  readonly #life = new AbortController();
  /** By target: the script that tells new documents to expect overrides. */
  readonly #expectations = new WeakMap<Cdp, Promise<{ identifier: string } | void> | undefined>();
  #overriddenOrigins: string[] = [];
  #listener: HostListener | undefined;

  constructor(private readonly driver: Driver) {}

  connect(listener: HostListener): void {
    this.#listener = listener;
  }

  /** Resolves once the scripts are in every document, and will run first in each new one. */
  async start(): Promise<void> {
    const { cdp } = this.driver;
    this.driver.onEnd((cause) => this.#end(cause), this.#life.signal);
    answerDialogs(this.driver.page, this.#life.signal);
    await Promise.all([
      inEveryTarget(cdp, this.#life.signal, (target, gone) => this.#prepare(target, gone)),
      // A prerendered page is another target, which would take this one's place without our scripts.
      cdp.send('Page.setPrerenderingAllowed', { isAllowed: false }),
      // A page behind its own popup would stop drawing.
      cdp.send('Emulation.setFocusEmulationEnabled', { enabled: true }),
    ]);
    this.#listener?.reached('reached');
  }

  async stop(): Promise<void> {
    const told = [...this.#relays.values()].map((relay) => this.#call(relay, { type: 'detach' }));
    this.#end(new Error('WebMCP Lens was detached from the page.'));
    await within(ANSWER_LIMIT_MS, () => Promise.all(told).then(() => this.driver.cdp.detach().catch(() => {})));
  }

  /** Resolves once the session knows of every document that exists, and of every request that has ended. */
  async caughtUp(): Promise<void> {
    await within(ANSWER_LIMIT_MS, async () => {
      await Promise.allSettled([...this.#targets].map((cdp) => cdp.send('Runtime.evaluate', { expression: '' })));
      await this.network.bodyReads.settled();
    });
    await nextTurn();
  }

  /** Ends whatever script is running, in every frame. Only a session from before an endless loop can do that. */
  stopScripts = (): void => {
    for (const cdp of this.#targets) cdp.send('Runtime.terminateExecution').catch(() => {});
  };

  showCaughtErrors = (doc: string): (() => void) | undefined => {
    const relay = this.#relays.get(doc);
    return relay && showCaughtErrors(relay.cdp);
  };

  openRequests(): Promise<FinishedRequest[]> {
    return Promise.resolve(this.network.inFlight());
  }

  send(doc: string, command: Command): boolean {
    const relay = this.#relays.get(doc);
    if (relay) void this.#call(relay, command);
    return relay !== undefined;
  }

  navigate(url: string, arrival: Arrival): void {
    this.driver.cdp.send('Runtime.evaluate', { expression: navigationScript(url, arrival) }).catch(() => {});
  }

  async expectOverrides(origins: string[]): Promise<void> {
    this.#overriddenOrigins = origins;
    await within(ANSWER_LIMIT_MS, () => Promise.all([...this.#targets].map((cdp) => this.#expect(cdp))));
  }

  /** False for a document that was running before this host came, whose hook takes no private commands from it. */
  canOverride = (doc: string): boolean => this.#relays.get(doc)?.opened?.canOverride === true;

  async #expect(cdp: Cdp): Promise<void> {
    const origins = this.#overriddenOrigins;
    const isOverridden = origins.includes(NEXT_PAGE) ? 'true' : `${JSON.stringify(origins)}.includes(origin)`;
    const script = { source: `if (${isOverridden}) ${TO_RELAY}({ type: 'expect-overrides' })`, worldName: RELAY_WORLD };
    const earlier = this.#expectations.get(cdp);
    // Either fails only for a frame that has gone.
    const added =
      origins.length > 0 ? cdp.send('Page.addScriptToEvaluateOnNewDocument', script).catch(() => {}) : undefined;
    this.#expectations.set(cdp, added);
    const [old] = await Promise.all([earlier, added]);
    if (old) await cdp.send('Page.removeScriptToEvaluateOnNewDocument', old).catch(() => {});
  }

  #prepare(cdp: Cdp, gone: AbortSignal): Promise<unknown> {
    const contexts = new Map<number, Relay>();
    const forget = (contextId: number): void => {
      const relay = contexts.get(contextId);
      relay?.endLeaving?.();
      this.#close(relay);
      contexts.delete(contextId);
    };
    const forgetAll = (): void => [...contexts.keys()].forEach(forget);
    this.#targets.add(cdp);
    gone.addEventListener('abort', () => {
      this.#targets.delete(cdp);
      forgetAll();
    });
    cdp.on('Runtime.executionContextCreated', ({ context }) => {
      if (context.name !== RELAY_WORLD) return;
      const relay = { cdp, contextId: context.id, frameId: (context.auxData as { frameId: string }).frameId };
      contexts.set(context.id, relay);
      // A document from the back/forward cache may have said hello before anyone could hear.
      void this.#call(relay);
    });
    cdp.on('Runtime.executionContextDestroyed', ({ executionContextId }) => forget(executionContextId));
    cdp.on('Runtime.executionContextsCleared', forgetAll);
    cdp.on('Runtime.bindingCalled', ({ name, payload, executionContextId }) => {
      const relay = contexts.get(executionContextId);
      if (relay && name === TO_HOST) this.#hear(relay, JSON.parse(payload) as RelayMessage);
    });
    // Once the next page has come, the protocol drops what the old one has yet to send, such as the result of the tool
    // that navigated. So the request for a page waits for the end of any task in which a document began to leave.
    cdp.on('Fetch.requestPaused', ({ requestId }) => {
      within(ANSWER_LIMIT_MS, () => Promise.all(this.#leaving.values()))
        .then(() => cdp.send('Fetch.continueRequest', { requestId }))
        // It was cancelled meanwhile.
        .catch(() => {});
    });
    return Promise.all([
      cdp.send('Page.enable'),
      cdp.send('Runtime.enable'),
      cdp.send('Runtime.addBinding', { name: TO_HOST, executionContextName: RELAY_WORLD }),
      ...this.#scripts.map((script) =>
        cdp.send('Page.addScriptToEvaluateOnNewDocument', { ...script, runImmediately: true }),
      ),
      this.#expect(cdp),
      this.code.watch(cdp),
      cdp.send('Fetch.enable', { patterns: [{ resourceType: 'Document' }] }),
      this.network.watch(cdp, (request, readBody) => this.#listener?.requestFinished(request, readBody)),
    ]);
  }

  /** Fails only for a document that has gone, which an event reports. */
  async #call({ cdp, contextId }: Relay, command?: Command): Promise<void> {
    const argument = command ? `JSON.parse(${JSON.stringify(JSON.stringify(command))})` : '';
    const expression = `globalThis.${TO_RELAY}?.(${argument})`;
    // By default the page's CSP would be lifted for the tool that a command runs.
    await cdp.send('Runtime.evaluate', { expression, contextId, allowUnsafeEvalBlockedByCSP: false }).catch(() => {});
  }

  #hear(relay: Relay, message: RelayMessage): void {
    if (message.type === 'leaving') return this.#beginLeaving(relay);
    if (message.type === 'leaving-task-ended') return relay.endLeaving?.();
    if (message.type === 'batch') return relay.opened && this.#listener?.received(relay.opened.doc, message.batch);
    const { doc, info, canOverride } = message;
    if (!v.is(documentInfo, info) || relay.opened?.shownAt === info.shownAt) return;
    this.#close(this.#relays.get(doc));
    relay.opened = { doc, shownAt: info.shownAt, canOverride };
    this.#relays.set(doc, relay);
    const frame = info.top ? 0 : getOrCreate(this.#frameNumbers, relay.frameId, () => this.#frameNumbers.size + 1);
    this.#listener?.opened(doc, frame, info);
  }

  #beginLeaving(relay: Relay): void {
    if (this.#leaving.has(relay)) return;
    this.#leaving.set(
      relay,
      new Promise((resolve) => {
        relay.endLeaving = () => resolve(void this.#leaving.delete(relay));
      }),
    );
  }

  #close(relay: Relay | undefined): void {
    if (!relay?.opened) return;
    const { doc } = relay.opened;
    relay.opened = undefined;
    this.#relays.delete(doc);
    this.#listener?.closed(doc);
  }

  /** The log stays as it was at this moment, so that it can still be saved. */
  #end(cause: Error): void {
    this.#listener?.ended(cause);
    this.#listener = undefined;
    this.#life.abort();
  }
}

/** Named as an extension's, so that our stack filters, and a page's error reporting, know its frames for foreign. */
function script(file: string, name: string): string {
  return `${readFileSync(builtPath(file), 'utf8')}\n//# sourceURL=chrome-extension://webmcp-lens/${name}.js`;
}

/**
 * Chromium 156 crashes if a page enters the back/forward cache while it asks for its tools, as MCP-B does after each
 * change. Each of these keeps a page out of that cache unseen, and the first that its Permissions-Policy allows is used.
 */
const AVOID_PAGE_CACHE = `if (window === top) {
  const ways = {
    unload: () => addEventListener('unload', () => {}),
    usb: () => navigator.usb.getDevices(),
    serial: () => navigator.serial.getPorts(),
    'idle-detection': () => new IdleDetector().start(),
  };
  const policy = document.permissionsPolicy ?? document.featurePolicy;
  const allowed = Object.keys(ways).find((feature) => policy?.allowsFeature(feature)) ?? 'unload';
  Promise.try(ways[allowed]).catch(() => {});
}`;

/** What runs first in every document, in order. The hook and its watch signal are the extension's own files. */
function pageScripts(): Protocol.Page.AddScriptToEvaluateOnNewDocumentRequest[] {
  return [
    { source: AVOID_PAGE_CACHE, worldName: RELAY_WORLD },
    { source: script('lib/page/relay.js', 'relay'), worldName: RELAY_WORLD },
    { source: script('dist/src/page/hook.iife.js', 'hook') },
    { source: script('dist/src/page/watch.iife.js', 'watch') },
  ];
}
