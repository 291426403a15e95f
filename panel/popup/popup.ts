import browser from 'webextension-polyfill';
import { needsWatching, originToWatch } from '../../src/events/watched-origins.ts';
import { loadWatchedOrigins } from '../extension/storage.ts';

async function summary(): Promise<string> {
  const [tab] = await browser.tabs.query({ active: true, currentWindow: true });
  const tools = await browser.action.getBadgeText({ tabId: tab?.id });
  if (tools) return `This tab offers ${tools} WebMCP ${tools === '1' ? 'tool' : 'tools'}.`;
  const { origins, everySite } = await loadWatchedOrigins();
  const origin = originToWatch({ url: tab?.url ?? '', origin: '' });
  return needsWatching(origin) && !everySite && !origins.includes(origin)
    ? 'This site is not watched. Open DevTools to see whether it has tools.'
    : 'No WebMCP tools found in this tab.';
}

document.querySelector('#count')?.replaceChildren(await summary());
