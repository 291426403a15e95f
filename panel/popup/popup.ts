import browser from 'webextension-polyfill';

const [tab] = await browser.tabs.query({ active: true, currentWindow: true });
const tools = await browser.action.getBadgeText({ tabId: tab?.id });
const summary = tools
  ? `This tab offers ${tools} WebMCP ${tools === '1' ? 'tool' : 'tools'}.`
  : 'No WebMCP tools found in this tab.';
document.querySelector('#count')?.replaceChildren(summary);
