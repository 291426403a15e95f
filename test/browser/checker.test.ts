import type { Frame } from 'puppeteer-core';
import { expect, test } from 'vitest';
import cases from '../fixtures/mcp/messages.json';
import { useDevTools } from '../support/lens.ts';
import { logText } from '../support/mcp.ts';
import { attributesOf, click, copiedBy, detail, press, showView, textOf } from '../support/panel.ts';

const lens = useDevTools();
const FIELD = 'textarea[aria-label=Message]';
const LINE = '{"jsonrpc":"2.0","id":"private-id","result":{"content":[{"type":"text","text":"private text"}]}}\n';

const verdicts = (panel: Frame) => attributesOf(panel, 'data-verdict');

async function enter(panel: Frame, text: string) {
  await panel.$eval(FIELD, (field) => (field.focus(), field.select()));
  await panel.page().keyboard.sendCharacter(text);
}

/** Pastes, or drops as a file, this many copies of a line and then an ending. */
function transfer(panel: Frame, how: 'paste' | 'drop', copies: number, ending = '') {
  return panel.$eval(
    FIELD,
    (field, type, line, count, last) => {
      const [data, text] = [new DataTransfer(), line.repeat(count) + last];
      const init = { bubbles: true, cancelable: true, clipboardData: data, dataTransfer: data };
      if (type === 'paste') data.setData('text/plain', text);
      else data.items.add(new File([text], 'traffic.jsonl'));
      field.dispatchEvent(type === 'paste' ? new ClipboardEvent(type, init) : new DragEvent(type, init));
    },
    how,
    LINE,
    copies,
    ending,
  );
}

test('checks what is typed, pasted or dropped on a page with no MCP, and keeps none of it', async () => {
  const { panel } = await lens.openHtml('<p>Plain</p>');
  await showView(panel, 'Protocol');
  await expect.poll(() => textOf(panel, '[data-empty=no-traffic]')).toContain('once its response has ended');
  await press(panel, 'Check a message');
  await panel.waitForSelector(`${FIELD}:focus`);
  expect(await verdicts(panel)).toEqual([]);

  for (const { id, text, expect: expected } of cases) {
    await enter(panel, text);
    expect([id, await verdicts(panel)]).toEqual([id, [expected.verdict]]);
  }

  await enter(panel, `HTTP/2 200\r\n\r\ndata: ${LINE}`);
  expect(await detail(panel)).toMatch(/not a task done.*HTTP headers and an event stream/);

  await enter(panel, LINE + LINE.replace('"text","text"', '"words","text"'));
  await click(panel, '[data-fault=shape] button', 'Line 2, column 58');
  const selected = await panel.$eval(FIELD, (field) => field.value.slice(field.selectionStart, field.selectionEnd));
  expect(selected).toBe('"type"');
  const checklist = await copiedBy(panel, 'Copy checklist');
  expect(checklist).toContain('Line 2, column 58, error: result.content[0].type must be');
  expect(checklist).not.toMatch(/private|words/);

  await transfer(panel, 'drop', 2);
  await expect.poll(() => textOf(panel, '[data-verdict=ok]')).toContain('2 messages');

  await press(panel, 'Start over');
  await transfer(panel, 'paste', 10_000, 'oops');
  await expect.poll(() => detail(panel)).toMatch(/10,000 messages.*Line 10001, column 1/);
  expect(await panel.$eval(FIELD, (field) => field.value.length)).toBeLessThan(10_000);

  await transfer(panel, 'drop', 180_000);
  await expect.poll(() => detail(panel)).toContain('larger than the limit of 16 MB');
  await press(panel, 'Start over');
  await expect.poll(() => verdicts(panel)).toEqual([]);

  const stored = await panel.evaluate(`(async () => JSON.stringify(
    [localStorage, sessionStorage, await chrome.storage.local.get(), await chrome.storage.session.get()]))()`);
  expect(`${stored as string}${await logText(panel)}`).not.toContain('private');
});
