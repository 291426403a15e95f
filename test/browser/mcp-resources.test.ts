import { beforeAll, describe, expect, test } from 'vitest';
import { bundleClient } from '../support/mcp.ts';
import { attributesOf, detail, press, showView, textOf, timelineRows, typeInto } from '../support/panel.ts';
import { findingsShown, history, selectResource, valueShown, verdicts } from '../support/resources.ts';
import type { Polyfill } from '../support/site.ts';
import { openRow, toolPage } from '../support/tool-pages.ts';
import { useViews } from '../support/views.ts';

const views = useViews({ native: false });
const PIXEL = 'iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg==';
const SCRIPT = `
const server = context().mcpServer?.server ?? context().server ?? __mcpBridge.tabServer;
const add = (uri, content) => context().registerResource({ uri, name: uri,
  read: async (url, variables) => ({ contents: [{ uri: url.href, ...content(variables) }] }) });
let count = 0;
add('app://count', () => ({ mimeType: 'application/json', text: JSON.stringify({ count }) }));
add('app://note', () => ({ mimeType: 'text/html', text: '<b>[1]</b>' }));
add('app://logo', () => ({ mimeType: 'image/png', blob: '${PIXEL}' }));
add('app://users/{id}', ({ id }) => { if (id === '0') throw new Error('No such user'); return { text: (names[id] ?? 'User') + ' ' + id }; });
const names = {};
offer('rename', ({ id }) => ((names[id] = 'Ann'), void server.sendResourceUpdated({ uri: 'app://users/' + id }), text('Done')));
document.querySelector('button').onclick = () => (count++, server.sendResourceUpdated({ uri: 'app://count' }));
const requestedSchema = { type: 'object', properties: { name: { type: 'string' } } };
offer('greet', async () => text('Hello ' + (await server.elicitInput({ message: 'Who?', requestedSchema })).content.name));`;

beforeAll(async () => {
  views.site.add(await bundleClient(), { path: '/sdk.js' });
});

async function open(version: Polyfill) {
  const opened = await views.openHtml(
    `<button>More</button><script src="/sdk.js"></script>${toolPage(SCRIPT, version)}`,
  );
  await selectResource(opened.panel, 'app://count');
  await expect.poll(() => valueShown(opened.panel)).toBe('application/jsoncount: 0');
  return { ...opened, run: (code: string) => opened.page.evaluate(`(async () => { ${code} })()`) };
}

describe.each(['global-1', 'global-4', 'global-5'] as const)('on %s', (version) => {
  test('contents by MIME type, notifications, templates and list changes', async () => {
    const { page, panel, run } = await open(version);
    expect(await textOf(panel, '[data-testid=nature]')).toBe('read on demand');
    await page.click('button');
    await expect.poll(() => history(panel)).toEqual(['first value', "count 0 → 1 | click on button 'More'"]);
    expect(await verdicts(panel)).toMatchObject({ 'app://count': 'pushed once', 'app://note': 'untouched' });
    await run('count++');
    await panel.evaluate('session.settle()');
    await expect.poll(() => findingsShown(panel)).toEqual(['missed-push']);

    await selectResource(panel, 'app://note');
    await expect.poll(() => valueShown(panel)).toBe('text/html<b>[1]</b>');
    await selectResource(panel, 'app://logo');
    await panel.waitForFunction(`document.querySelector('[data-testid=value] img')?.naturalWidth === 1`);

    await selectResource(panel, 'app://users/{id}');
    await typeInto(panel, '[data-variable=id] input', 'a b');
    expect(await textOf(panel, '[data-testid=expanded]')).toBe('app://users/a%20b');
    await press(panel, 'Read');
    if (version === 'global-5') {
      await expect.poll(() => valueShown(panel)).toBe('User a%20b');
      await typeInto(panel, '[data-variable=id] input', '0\n');
      await expect.poll(() => textOf(panel, '.notice.error')).toContain('No such user');
    } else await expect.poll(() => detail(panel)).toContain('lists the template as a plain resource');

    await run(
      `window.late = context().registerResource({ uri: 'app://late', name: 'Late', read: async () => 'bare' })`,
    );
    await selectResource(panel, 'app://late');
    await expect.poll(() => valueShown(panel)).toMatch(/MCP expects read to return.*"bare"/);
    await run('late.unregister()');
    await expect.poll(() => attributesOf(panel, 'data-resource')).not.toContain('app://late');
  });

  test('a connected client keeps working, in the middle of an elicitation, while the panel reads', async () => {
    const { page, panel, run } = await open(version);
    await run(`Object.assign(window, { errors: [], sent: [], updates: [] });
      addEventListener('message', ({ data }) => data.direction === 'client-to-server' && data.payload.method && sent.push(data.payload.method));
      window.client = new sdk.Client({ name: 'agent', version: '1' }, { capabilities: { elicitation: { form: {} } } });
      client.setRequestHandler('elicitation/create', () => new Promise((resolve) => (window.answer = resolve)));
      client.setNotificationHandler('notifications/resources/updated', ({ params }) => updates.push(params.uri));
      await client.connect(new sdk.TabClientTransport({ targetOrigin: location.origin }));
      client.onerror = (error) => errors.push(error.message);
      window.greeting = client.callTool({ name: 'greet', arguments: {} });`);
    await page.waitForFunction('window.answer');
    await page.click('button');
    await expect.poll(() => valueShown(panel)).toContain('count: 1');
    await press(panel, 'Read');
    await expect.poll(() => detail(panel)).toContain('read at');
    const seen = await run(`answer({ action: 'accept', content: { name: 'Ann' } });
      const { contents } = await client.readResource({ uri: 'app://count' });
      return { greeting: (await greeting).content[0].text, read: contents[0].text, errors, updates, sent };`);
    expect(seen).toEqual({
      greeting: 'Hello Ann',
      read: '{"count":1}',
      errors: [],
      updates: ['app://count'],
      sent: ['initialize', 'notifications/initialized', 'tools/call', 'resources/read'],
    });
    await showView(panel, 'Timeline');
    await expect.poll(() => timelineRows(panel, 'access')).toMatchObject([{ name: 'app://count', origin: 'mcp' }]);
  });
});

test('a change to a URI that was read from a template is its call’s, and leaves the form on its own URI', async () => {
  const { page, panel, run } = await open('global-5');
  await selectResource(panel, 'app://users/{id}');
  for (const id of ['a', 'b']) {
    await typeInto(panel, '[data-variable=id] input', `${id}\n`);
    await expect.poll(() => valueShown(panel)).toBe(`User ${id}`);
  }
  await run(`await call('rename', { id: 'a' })`);
  await expect.poll(() => verdicts(panel)).toMatchObject({ 'app://users/a': 'pushed once' });
  expect(await valueShown(panel)).toBe('User b');
  await run(`await call('rename', { id: 'b' })`);
  await expect.poll(() => valueShown(panel)).toBe('Ann b');
  expect(await textOf(panel, '[data-testid=totals]')).toContain('4 resources');

  await selectResource(panel, 'app://count');
  await press(panel, 'Read');
  await expect.poll(() => detail(panel)).toContain('read at');
  await page.click('button');
  await expect.poll(() => detail(panel)).toContain('changed at');
  expect(await detail(panel)).not.toContain('read at');

  await showView(panel, 'Timeline');
  await openRow(panel, '[data-event=call]', 'rename');
  expect(await textOf(panel, '[data-effect][data-link=proven]')).toMatch(/users\/a.*"User a" → "Ann a"/s);
});
