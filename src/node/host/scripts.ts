import { readFileSync } from 'node:fs';
import type { Protocol } from 'puppeteer-core';
import { RELAY_WORLD } from '../../events/automation.ts';
import { builtPath } from '../launcher/paths.ts';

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
export function pageScripts(): Protocol.Page.AddScriptToEvaluateOnNewDocumentRequest[] {
  return [
    { source: AVOID_PAGE_CACHE, worldName: RELAY_WORLD },
    { source: script('lib/page/relay.js', 'relay'), worldName: RELAY_WORLD },
    { source: script('dist/src/page/hook.iife.js', 'hook') },
    { source: script('dist/src/page/watch.iife.js', 'watch') },
  ];
}
