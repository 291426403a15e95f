import type { CDPSession, Frame, Page } from 'puppeteer-core';
import { expect } from 'vitest';
import { attributesOf, click, press, selectTool, showView, textOf, timelineRows, typeInto } from './panel.ts';
import { type Polyfill, polyfillTag } from './site.ts';

/**
 * What a test's page script uses to register and call tools, each runtime in its own way. `tool` makes a descriptor.
 * `offer` registers one that takes any object, and notes each input in `received`.
 */
export const KIT = `
  window.ran = [];
  window.context = () => document.modelContext ?? navigator.modelContext;
  window.tool = (name, execute, more) => ({
    name,
    description: 'The ' + name + ' tool.',
    inputSchema: { type: 'object', properties: { text: { type: 'string' } } },
    execute: execute ?? ((input) => (ran.push(input.text), { content: [{ type: 'text', text: 'got ' + input.text }] })),
    ...more,
  });
  window.received = [];
  window.text = (text) => ({ content: [{ type: 'text', text }] });
  window.offer = (name, execute, more, options) => context().registerTool(
    tool(name, (input, extra) => (received.push(input), execute(input, extra)), { inputSchema: { type: 'object' }, ...more }),
    options,
  );
  window.call = async (name, input = {}, options, on = context()) => {
    if (!on.getTools) return on.executeTool(name, input);
    const listed = (await on.getTools()).find((entry) => entry.name === name);
    const json = JSON.stringify(input);
    const takesText = (on.native ?? on).__isWebMCPPolyfill || typeof listed.inputSchema === 'string';
    return on.executeTool(listed, takesText ? json : Object.defineProperty(input, 'toString', { value: () => json }), options);
  };
  window.callOverMcp = (name, input = {}) => new Promise((resolve) => {
    const id = 'test-' + (window.lastId = (window.lastId ?? 0) + 1);
    addEventListener('message', ({ data }) => data.direction === 'server-to-client' && data.payload.id === id && resolve(data.payload));
    const payload = { jsonrpc: '2.0', id, method: 'tools/call', params: { name, arguments: input } };
    postMessage({ channel: 'mcp-default', type: 'mcp', direction: 'client-to-server', payload }, '*');
  });
`;

/** A page that runs `script` while it is still loading, after any polyfill. */
export function toolPage(script: string, polyfill?: Polyfill) {
  return `${polyfillTag(polyfill)}<script>${KIT}</script><script>${script}</script>`;
}

/** Names under these domains lead to the test's own server. The first kind counts as secure, except in the headless shell. */
export const NAMED_HOSTS = [
  '--no-proxy-server',
  '--host-resolver-rules=MAP *.secure.test 127.0.0.1, MAP *.plain.test 127.0.0.1',
  '--unsafely-treat-insecure-origin-as-secure=*.secure.test',
];

/** Calls a tool from the page, once it is registered. */
export async function callTool(page: Page, name: string, input: object = {}) {
  const tool = await page.waitForFunction(
    async (wanted) => (await document.modelContext.getTools()).find((listed) => listed.name === wanted),
    { polling: 50 },
    name,
  );
  await tool.evaluate((listed, given) => {
    // Chromium 150 takes JSON text, and 156 an object. This serves as either.
    const either = Object.defineProperty(given, 'toString', { value: () => JSON.stringify(given) });
    return document.modelContext.executeTool(listed, either).catch(() => {});
  }, input);
}

/** Starts a call as the browser's agent does, over the DevTools protocol. */
export async function startAsAgent(page: Page, toolName: string, input: object = {}) {
  const client = await page.createCDPSession();
  const send = client.send.bind(client) as (method: string, params?: object) => Promise<{ invocationId: string }>;
  const responses: { invocationId: string; status: string; output?: unknown }[] = [];
  client.on('WebMCP.toolResponded', (response) => responses.push(response as (typeof responses)[number]));
  await send('WebMCP.enable');
  const { frameTree } = await client.send('Page.getFrameTree');
  const { invocationId } = await send('WebMCP.invokeTool', { frameId: frameTree.frame.id, toolName, input });
  const find = () => responses.find((response) => response.invocationId === invocationId);
  return {
    cancel: () => send('WebMCP.cancelInvocation', { invocationId }),
    async response() {
      await expect.poll(find).toBeDefined();
      return find();
    },
  };
}

export async function callAsAgent(page: Page, toolName: string, input: object = {}) {
  return (await startAsAgent(page, toolName, input)).response();
}

/** Leaves a kept page running. Detaching alone would not, since another debugger is attached to it too. */
export async function releaseDebugger(client: CDPSession) {
  await client.send('Debugger.resume').catch(() => {});
  await client.detach();
}

/** Runs a tool made by the kit's `tool` from its form. */
export async function runFromPanel(panel: Frame, name: string, text?: string) {
  await selectTool(panel, name);
  if (text !== undefined) await typeInto(panel, '[data-path="/text"] :is(input, textarea)', text);
  await press(panel, 'Run');
}

export async function expectTools(panel: Frame, names: string[]) {
  await showView(panel, 'Tools');
  await expect.poll(() => attributesOf(panel, 'data-tool')).toEqual(names);
}

/** Waits for the Timeline's calls to be exactly these, each as "name status caller". */
export async function expectCalls(panel: Frame, expected: string[]) {
  await showView(panel, 'Timeline');
  const calls = async () => (await timelineRows(panel, 'call')).map((row) => `${row.name} ${row.status} ${row.origin}`);
  await expect.poll(calls).toEqual(expected);
}

/** Waits for the Timeline's rows of one kind to be exactly these, each as "name: summary". */
export async function expectRows(panel: Frame, kind: string, expected: unknown[]) {
  await showView(panel, 'Timeline');
  const rows = async () => (await timelineRows(panel, kind)).map((row) => `${row.name}: ${row.summary}`);
  await expect.poll(rows).toEqual(expected);
}

/** Opens the first Timeline row of this kind and name, and gives the text of its details. */
export async function openRow(panel: Frame, selector: string, name: string) {
  await showView(panel, 'Timeline');
  await click(panel, `${selector} .name`, name);
  await expect.poll(() => textOf(panel, '[data-testid=detail] h2')).toBe(name);
  return textOf(panel, '[data-testid=detail]');
}

export async function expectRuntime(panel: Frame, name: string) {
  await expect.poll(() => textOf(panel, '[data-testid=totals] span')).toBe(name);
}

/** Goes to a page and waits until the panel, cleared, holds nothing of the one before. */
export async function startAfresh({ page, panel }: { page: Page; panel: Frame }, url: string) {
  await page.goto('about:blank');
  await expect.poll(() => textOf(panel, '[data-testid=totals]')).toMatch(/\b0 tools/);
  await press(panel, 'Clear');
  await showView(panel, 'Timeline');
  await panel.evaluate(() => {
    const filter = document.querySelector<HTMLInputElement>('input[type=search]');
    if (filter?.value) Object.assign(filter, { value: '' }).dispatchEvent(new Event('input'));
  });
  await page.goto(url);
}
