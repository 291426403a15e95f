// Asks the worker to put our scripts on origins: for good, or only while this DevTools is open.
import browser, { type Runtime } from 'webextension-polyfill';
import type { PageDocument } from '../../src/engine/model/types.ts';
import type { Session } from '../../src/engine/session/session.ts';
import type { ExtensionMessage } from '../../src/events/channel.ts';
import { needsWatching, originToWatch, type TabOrigins, type TabPortName } from '../../src/events/watched-origins.ts';

export async function tellWorker(message: ExtensionMessage): Promise<void> {
  await browser.runtime.sendMessage(message);
}

/** Resolves once the origin's next load will be recorded from its start. */
export async function watchOrigin(origin: string): Promise<void> {
  if (needsWatching(origin)) await tellWorker({ type: 'watch', origin });
}

function originsInUse(documents: Iterable<PageDocument>): string[] {
  return [...documents].filter(({ tools, resources }) => tools.size + resources.size > 0).map(originToWatch);
}

/** Each origin is asked for once, so one that the person removes stays removed until DevTools reopens. */
export function watchOriginsInUse(session: Session): void {
  const asked = new Set<string>();
  session.subscribe(() => {
    for (const origin of originsInUse(session.model.open)) {
      if (!asked.has(origin)) void watchOrigin(origin);
      asked.add(origin);
    }
  });
}

/** Gives a function that replaces the origins, and resolves with the worker's fault or an empty string. */
function whileOpen(name: TabPortName): (origins: string[]) => Promise<string> {
  let port: Runtime.Port | undefined;
  let latest: string[] = [];
  /** The worker answers each message in turn. */
  const unanswered: ((fault: string) => void)[] = [];

  function connect(): Runtime.Port {
    const opened = browser.runtime.connect({ name });
    opened.onMessage.addListener((fault) => unanswered.shift()?.(fault as string));
    // The worker stops when it is idle. It needs a port again, or it would not learn when DevTools closes.
    opened.onDisconnect.addListener(() => {
      port = undefined;
      const pending = unanswered.splice(0);
      if (!browser.runtime?.id || (latest.length === 0 && pending.length === 0)) return;
      post((fault) => pending.forEach((answer) => answer(fault)));
    });
    return opened;
  }

  function post(onAnswer: (fault: string) => void): void {
    port ??= connect();
    unanswered.push(onAnswer);
    port.postMessage({ tabId: browser.devtools.inspectedWindow.tabId, origins: latest } satisfies TabOrigins);
  }

  return (origins) => {
    latest = origins;
    return new Promise(post);
  };
}

const setOverridden = whileOpen('overridden');
const setRecorded = whileOpen('recorded');

export async function expectOverrides(origins: string[]): Promise<void> {
  const fault = await setOverridden(origins);
  if (fault) throw new Error(`The override may miss the first calls after a reload. ${fault}`);
}

/** An origin with no tools yet is not watched for good. It may still register one, or fail to, as it loads. */
export async function reloadToRecord(documents: PageDocument[]): Promise<void> {
  const inUse = originsInUse(documents);
  const others = documents.map(originToWatch).filter((origin) => needsWatching(origin) && !inUse.includes(origin));
  await Promise.all([...inUse.map(watchOrigin), setRecorded([...new Set(others)])]);
  browser.devtools.inspectedWindow.reload();
}
