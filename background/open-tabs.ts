import browser from 'webextension-polyfill';
import { LATE_GLOBAL } from '../src/events/channel.ts';
import { scriptFiles } from './content-scripts.ts';

async function enter(tabId: number): Promise<void> {
  const target = { tabId, allFrames: true };
  const markLate = (name: string): boolean => Reflect.set(globalThis, name, true);
  await browser.scripting.executeScript({ target, func: markLate, args: [LATE_GLOBAL] });
  await browser.scripting.executeScript({ target, files: scriptFiles('relay') });
  await browser.scripting.executeScript({ target, files: scriptFiles('hook'), world: 'MAIN' });
}

/** Chrome gives content scripts only to documents that load after the install. */
export async function enterOpenTabs(): Promise<void> {
  const tabs = await browser.tabs.query({ url: ['http://*/*', 'https://*/*', 'file:///*'], discarded: false });
  // A tab that refuses is explained by the panel, if it is ever opened there.
  await Promise.allSettled(tabs.flatMap((tab) => (tab.id === undefined ? [] : [enter(tab.id)])));
}
