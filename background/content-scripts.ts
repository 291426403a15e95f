// Where our scripts run. The manifest puts them on loopback alone, and everything else is decided here.
import browser, { type Runtime, type Scripting } from 'webextension-polyfill';
import { LATE_GLOBAL } from '../src/events/channel.ts';
import {
  needsWatching,
  readWatchedOrigins,
  type TabOrigins,
  type TabPortName,
  WATCHED_KEY,
  type WatchedOrigins,
} from '../src/events/watched-origins.ts';

type Script = Omit<Scripting.RegisteredContentScript, 'id'> & { js: string[] };

const DECLARED = browser.runtime.getManifest().content_scripts ?? [];
const LOOPBACK = DECLARED[0]?.matches ?? [];
const EVERY_SITE = ['<all_urls>'];

/** The built file of a content script, whose name the bundler chooses. */
function builtFile(name: 'hook' | 'relay' | 'watch'): string[] {
  return DECLARED.flatMap((script) => script.js ?? []).filter((file) => file.includes(`${name}.iife`));
}

const RELAY: Script = { js: builtFile('relay') };
const HOOK: Script = { js: builtFile('hook'), world: 'MAIN' };
const WATCH: Script = { js: builtFile('watch'), world: 'MAIN' };

const SCRIPTS_FOR_A_TAB: Record<TabPortName, Script[]> = {
  recorded: [RELAY, HOOK, WATCH],
  // DevTools can connect to a new document only after its first scripts have run. This tells it to ask before it runs a tool.
  overridden: [{ js: ['expect-overrides.js'] }],
};

function matchPattern(origin: string): string[] {
  if (origin === 'file://') return ['file:///*'];
  if (!/^https?:/.test(origin)) return [];
  const { protocol, hostname, port } = new URL(origin);
  // A pattern with no port matches every port.
  return [`${protocol}//${hostname}:${port || (protocol === 'https:' ? 443 : 80)}/*`];
}

/** Has a group of scripts run, in order, at the start of every document that matches, and of no others. */
async function register(group: string, scripts: Script[], matches: string[], options: Partial<Script>): Promise<void> {
  const placement = { runAt: 'document_start', allFrames: true, matchOriginAsFallback: true, matches } as const;
  const wanted = scripts.map((script, index) => ({ id: `${group}-${index}`, ...script, ...placement, ...options }));
  const ids = wanted.map(({ id }) => id);
  if ((await browser.scripting.getRegisteredContentScripts({ ids })).length > 0) {
    if (matches.length > 0) await browser.scripting.updateContentScripts(wanted);
    else await browser.scripting.unregisterContentScripts({ ids });
  } else if (matches.length > 0) await browser.scripting.registerContentScripts(wanted);
}

/** Resolves once the next load of each page follows the change. */
export function changeWatched(change: (watched: WatchedOrigins) => Partial<WatchedOrigins>): Promise<WatchedOrigins> {
  return navigator.locks.request(WATCHED_KEY, async () => {
    const stored = readWatchedOrigins(await browser.storage.local.get(WATCHED_KEY));
    const watched = { ...stored, ...change(stored) };
    watched.origins = [...new Set(watched.origins)].filter(needsWatching);
    await register('watched', [RELAY, HOOK, WATCH], watched.origins.flatMap(matchPattern), {});
    await register('every-site', [RELAY, HOOK], watched.everySite ? EVERY_SITE : [], { excludeMatches: LOOPBACK });
    await browser.storage.local.set({ [WATCHED_KEY]: watched });
    return watched;
  });
}

/** Keeps scripts on the origins that a DevTools names, until its port closes. Answers each message with any fault. */
export function followTabOrigins(port: Runtime.Port): void {
  const scripts = SCRIPTS_FOR_A_TAB[port.name as TabPortName];
  let latest: TabOrigins | undefined;
  const follow = ({ tabId, origins }: TabOrigins): Promise<void> => {
    const group = `${port.name}-${tabId}`;
    const matches = origins.flatMap(matchPattern);
    return navigator.locks.request(group, () => register(group, scripts, matches, { persistAcrossSessions: false }));
  };
  port.onMessage.addListener((message) => {
    latest = message as TabOrigins;
    void follow(latest)
      .then(() => '', String)
      .then((fault) => port.postMessage(fault));
  });
  port.onDisconnect.addListener(() => void (latest && follow({ ...latest, origins: [] })));
}

/** Puts the scripts into documents that are already running. The hook goes first, so that no command is lost. */
export async function enterLate(target: Scripting.InjectionTarget): Promise<void> {
  const now = { target, injectImmediately: true };
  const markLate = (name: string): boolean => Reflect.set(globalThis, name, true);
  try {
    await browser.scripting.executeScript({ ...now, files: HOOK.js, world: 'MAIN' });
    await browser.scripting.executeScript({ ...now, func: markLate, args: [LATE_GLOBAL] });
    await browser.scripting.executeScript({ ...now, files: RELAY.js });
  } catch {
    // The document has gone, or refuses extensions, which the panel explains.
  }
}

/** Chrome gives scripts only to documents that load later. Frames may be other sites', so they wait for DevTools. */
export async function enterOpenTabs({ origins, everySite }: WatchedOrigins): Promise<void> {
  const url = everySite ? EVERY_SITE : [...LOOPBACK, ...origins.flatMap(matchPattern)];
  for (const { id } of await browser.tabs.query({ url, discarded: false })) {
    if (id !== undefined) void enterLate({ tabId: id, allFrames: everySite });
  }
}
