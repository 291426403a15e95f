import browser, { type Scripting } from 'webextension-polyfill';

/** The built file of a content script, whose name the bundler chooses. */
export function scriptFiles(name: 'hook' | 'relay' | 'watch'): string[] {
  const files = (browser.runtime.getManifest().content_scripts ?? []).flatMap((script) => script.js ?? []);
  return files.filter((file) => file.includes(`${name}.iife`));
}

function matchPattern(origin: string): string[] {
  if (origin === 'file://') return ['file:///*'];
  if (!/^https?:/.test(origin)) return [];
  const { protocol, hostname, port } = new URL(origin);
  // A pattern with no port matches every port.
  return [`${protocol}//${hostname}:${port || (protocol === 'https:' ? 443 : 80)}/*`];
}

/** Has a script run at the start of every document of these origins, and of no others. */
export async function registerFor(origins: string[], script: Scripting.RegisteredContentScript): Promise<void> {
  const { id } = script;
  const matches = origins.flatMap(matchPattern);
  if ((await browser.scripting.getRegisteredContentScripts({ ids: [id] })).length > 0) {
    if (matches.length > 0) await browser.scripting.updateContentScripts([{ id, matches }]);
    else await browser.scripting.unregisterContentScripts({ ids: [id] });
  } else if (matches.length > 0) {
    const placement = { runAt: 'document_start', allFrames: true, matchOriginAsFallback: true } as const;
    await browser.scripting.registerContentScripts([{ ...script, ...placement, matches }]);
  }
}
