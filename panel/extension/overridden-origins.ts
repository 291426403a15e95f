import browser, { type Runtime } from 'webextension-polyfill';
import { type OverriddenOrigins, OVERRIDDEN_ORIGINS_PORT } from '../../src/events/overrides.ts';

let port: Runtime.Port | undefined;
let latest: string[] = [];
/** The worker answers each message in turn, with its fault or an empty string. */
const unanswered: ((fault: string) => void)[] = [];

function connect(): Runtime.Port {
  const opened = browser.runtime.connect({ name: OVERRIDDEN_ORIGINS_PORT });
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
  port.postMessage({ tabId: browser.devtools.inspectedWindow.tabId, origins: latest } satisfies OverriddenOrigins);
}

export async function expectOverrides(origins: string[]): Promise<void> {
  latest = origins;
  const fault = await new Promise<string>(post);
  if (fault) throw new Error(`The override may miss the first calls after a reload. ${fault}`);
}
