import browser, { type Scripting } from 'webextension-polyfill';
import type { Tool } from '../../src/engine/model/types.ts';

// DevTools can be told a frame only by its address, which many frames share. So the search starts from the highest
// frame that can reach the form's own. The first two functions run in the page, and use nothing from outside.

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

function findInPage(path: number[], selector: string): Element | undefined {
  const roots: ParentNode[] = [path.reduce<Window>((frame, index) => frame[index] ?? frame, window).document];
  for (const root of roots) {
    const found = root.querySelector(selector);
    if (found) return found;
    for (const element of root.querySelectorAll('*')) if (element.shadowRoot) roots.push(element.shadowRoot);
  }
  return undefined;
}

export async function revealForm({ name, document }: Tool): Promise<void> {
  const { inspectedWindow } = browser.devtools;
  const target = { tabId: inspectedWindow.tabId, documentIds: [document.id] } as Scripting.InjectionTarget;
  // A document that has gone has no form to show.
  const [frame] = await browser.scripting.executeScript({ target, func: routeHere }).catch(() => []);
  if (!frame) return;
  const { path, ...where } = frame.result as Route;
  const args = JSON.stringify([path, `form[toolname="${CSS.escape(name)}"]`]);
  await inspectedWindow.eval(`inspect((${findInPage.toString()})(...${args}))`, where);
}
