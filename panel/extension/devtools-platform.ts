import browser, { type Scripting } from 'webextension-polyfill';
import type { PageDocument, Tool } from '../../src/engine/model/types.ts';
import { BREAK_EVENT, FIND_EVENT, type FindRequest } from '../../src/events/breaks.ts';
import { toolKey } from '../../src/events/digest.ts';
import type { FormRef, Platform } from '../store/platform.ts';
import { evaluate, HAS_WEBMCP_FLAG, panels } from './chrome-devtools.ts';
import { reloadToRecord, tellWorker } from './origins.ts';
import { loadWatchedOrigins, saveSettings } from './storage.ts';

// What only code that DevTools evaluates can do: it alone has the console's `inspect` and `debug`.
// DevTools can be told a frame only by its address, which many frames share. So the search starts from the highest
// frame that can reach the one that is meant. The first three functions run in the page, and use nothing from outside.

interface Route {
  /** Absent for the top frame. */
  frameURL?: string;
  /** The index of each frame in its parent, from there down. */
  path: number[];
}

function routeHere(): Route {
  const path: number[] = [];
  let frame: Window = window;
  for (; frame.frameElement; frame = frame.parent) {
    const index = Array.prototype.indexOf.call(frame.parent, frame);
    // A frame in a shadow root has no index.
    if (index < 0) break;
    path.unshift(index);
  }
  return frame === top ? { path } : { path, frameURL: frame.location.href.replace(/#.*/s, '') };
}

function findElement(document: Document, selector: string, index: number): Element | undefined {
  const roots: ParentNode[] = [document];
  for (const root of roots) {
    const found = root.querySelectorAll(selector);
    if (found.length > 0) return found[index] ?? found[0];
    for (const element of root.querySelectorAll('*')) if (element.shadowRoot) roots.push(element.shadowRoot);
  }
  return undefined;
}

function askHook(document: Document, type: string, detail: object): object {
  document.dispatchEvent(new CustomEvent(type, { detail }));
  return detail;
}

/** `code` is given an expression for the document. One that has gone gives undefined. */
async function evaluateIn({ id }: PageDocument, code: (document: string) => string): Promise<unknown> {
  const { inspectedWindow } = browser.devtools;
  const target = { tabId: inspectedWindow.tabId, documentIds: [id] } as Scripting.InjectionTarget;
  const [frame] = await browser.scripting.executeScript({ target, func: routeHere }).catch(() => []);
  if (!frame) return undefined;
  const { path, ...where } = frame.result as Route;
  const expression = code(`window${path.map((index) => `[${index}]`).join('')}.document`);
  return evaluate(expression, where);
}

async function revealForm({ name, document, formIndex = 0 }: FormRef): Promise<void> {
  const selector = JSON.stringify(`form[toolname="${CSS.escape(name)}"]`);
  await evaluateIn(document, (found) => `inspect((${findElement.toString()})(${found}, ${selector}, ${formIndex}))`);
}

async function revealLine(document: PageDocument, call: number, line: string): Promise<boolean> {
  const request = JSON.stringify({ call, line } satisfies FindRequest);
  const find = (found: string): string => `(${askHook.toString()})(${found}, '${FIND_EVENT}', ${request}).element`;
  return (
    (await evaluateIn(document, (found) => `((element) => element && (inspect(element), true))(${find(found)})`)) ===
    true
  );
}

async function breakOnNextCall({ ref, document }: Tool, isWanted: boolean): Promise<boolean> {
  const utilities = isWanted ? '{ debug, undebug, getEventListeners }' : 'undefined';
  const request = `{ key: ${JSON.stringify(toolKey(ref))}, utilities: ${utilities} }`;
  const code = (found: string): string => `(${askHook.toString()})(${found}, '${BREAK_EVENT}', ${request}).isTaken`;
  return (await evaluateIn(document, code)) === true;
}

export function followTheme(): void {
  const apply = (theme: string): void => {
    document.documentElement.dataset['theme'] = theme === 'dark' ? 'dark' : 'light';
  };
  apply(panels.themeName);
  panels.setThemeChangeHandler(apply);
}

export const devToolsPlatform: Platform = {
  hasWebMcpFlag: HAS_WEBMCP_FLAG,
  saveSettings,
  readStored: async (key) => (await browser.storage.local.get(key))[key],
  writeStored: (key, value) => browser.storage.local.set({ [key]: value }),
  loadWatchedOrigins,
  unwatchOrigin: (origin) => tellWorker({ type: 'unwatch', origin }),
  watchEverySite: (isOn) => tellWorker({ type: 'watch-every-site', isOn }),
  openInSources: async (frame) => (await import('./open-source.ts')).openInSources(frame),
  openInNetwork: (url) => void panels.network?.show?.({ filter: url.replace(/…$/, '') }),
  revealForm,
  revealLine,
  breakOnNextCall,
  reloadToRecord,
  // A page cannot link to a chrome:// address, but an extension can open one.
  openTab: (url) => void browser.tabs.create({ url }),
};
