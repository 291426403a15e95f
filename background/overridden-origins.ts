import type { Runtime } from 'webextension-polyfill';
import type { OverriddenOrigins } from '../src/events/overrides.ts';
import { registerFor } from './content-scripts.ts';

/**
 * DevTools can connect to a new document only after its first scripts have run. So for as long as this port is open, a
 * script on the tab's overridden origins tells each new document to ask before it runs a tool.
 */
export function followOverriddenOrigins(port: Runtime.Port): void {
  let id: string | undefined;
  const register = async (origins: string[]): Promise<void> => {
    const script = id && { id, js: ['expect-overrides.js'], persistAcrossSessions: false };
    if (script) await navigator.locks.request(script.id, () => registerFor(origins, script));
  };
  port.onMessage.addListener((message) => {
    const { tabId, origins } = message as OverriddenOrigins;
    id = `overrides-${tabId}`;
    void register(origins)
      .then(() => '', String)
      .then((fault) => port.postMessage(fault));
  });
  port.onDisconnect.addListener(() => void register([]));
}
