import { readFileSync } from 'node:fs';
import type { Protocol } from 'puppeteer-core';
import { RELAY_WORLD } from '../../events/automation.ts';
import { builtPath } from '../launcher/paths.ts';

/** Named as an extension's, so that our stack filters, and a page's error reporting, know its frames for foreign. */
function script(file: string, name: string): string {
  return `${readFileSync(builtPath(file), 'utf8')}\n//# sourceURL=chrome-extension://webmcp-lens/${name}.js`;
}

/** What runs first in every document, in order. The hook and its watch signal are the extension's own files. */
export function pageScripts(): Protocol.Page.AddScriptToEvaluateOnNewDocumentRequest[] {
  return [
    { source: script('lib/page/relay.js', 'relay'), worldName: RELAY_WORLD },
    { source: script('dist/src/page/hook.iife.js', 'hook') },
    { source: script('dist/src/page/watch.iife.js', 'watch') },
  ];
}
