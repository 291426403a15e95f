import { expect, test } from 'vitest';
import { causesInWords, whyNoTools } from '../../src/engine/calls/no-tools.ts';
import { attachSession } from '../../src/node/library/lens.ts';
import { useBrowser } from '../support/browsers.ts';
import { textsOf } from '../support/panel.ts';
import { polyfillTag } from '../support/site.ts';
import { useViews } from '../support/views.ts';

const tabs = useBrowser();
const views = useViews();

const TOOL = `{ name: 'water', description: 'Waters a bed.', execute: () => 'Done' }`;
const REGISTER = `document.modelContext.registerTool(${TOOL})`;
const script = (code) => `<script>${code}</script>`;

/** What each page must be told, and all that it is told. */
const PAGES = [
  [script(`settings.load(); ${REGISTER}`), /^A script threw ReferenceError: settings is not defined\. \(\S+:1\)$/],
  [script(`(async () => { await null; throw new Error('No config'); })()`), /^A script threw Error: No config\. \S+$/],
  [script('const = 1'), /^A script threw SyntaxError[^(]+\(\S+:1\)$/],
  ['<script src="/gone.js?key=1"></script>', /^The script \S+\/gone\.js answered with HTTP 404\.$/],
  [
    `<script type="module">import '/part.js';</script>`,
    /^An import of an inline module did not load\. The script \S+\/part\.js answered with HTTP 404\.$/,
  ],
  [script(`if ('modelContext' in navigator) ${REGISTER}`), /^A script looks for navigator\.modelContext[^(]+\S+$/],
  [
    polyfillTag('polyfill-5') + script(`navigator.modelContext?.registerTool(${TOOL})`),
    /^A script looks for navigator/,
  ],
  [script(`document.modelContext.provideContext({ tools: [${TOOL}] })`), /provideContext is not a function/],
  [script(`document.modelContext.registerTool({ ...${TOOL}, name: 'a b' })`), /^a b was rejected: [^(]+\S+$/],
  ['<input type="password">', /^This is a login page\.$/],
  ['<input type="password" hidden><img src="/gone.png">', /^$/],
  [script('window.context = navigator.modelContext ?? document.modelContext'), /^$/],
  [script(`${REGISTER}; settings.load()`), /^$/],
  [
    script(`document.modelContext && ${REGISTER}`),
    /^A Permissions-Policy forbids/,
    { 'permissions-policy': 'tools=()' },
  ],
];

test('a page with no tools is told what the browser saw, and nothing else', async () => {
  const page = await tabs.visit();
  const { session } = await attachSession(page);
  const told = async () => (await session.sync(), causesInWords(whyNoTools(session.model)));
  for (const [html, cause, headers] of PAGES) {
    await page.goto(tabs.site.add(html, { headers }));
    await expect.poll(told, { message: html }).toMatch(cause);
  }
  await page.goto(tabs.site.add('<input type="password">'));
  expect(await told()).toContain('login');
  await page.evaluate(`document.querySelector('input').remove()`);
  expect(await told(), 'once the person has signed in').toBe('');
});

test('the panel names the cause, with a link to its line', async () => {
  const { panel } = await views.openHtml(script(`\nsettings.load(); ${REGISTER}`));
  await expect.poll(() => textsOf(panel, '[data-cause]')).toEqual([expect.stringMatching(/settings is not.*html:2/)]);
});
