import { afterAll, beforeAll, expect, test } from 'vitest';
import { generateTest } from '../../src/engine/replay/generate.ts';
import { stepsOf } from '../../src/engine/replay/steps.ts';
import { snap, Story, textResult } from '../support/story.ts';
import { runGenerated } from '../support/generated-test.ts';
import { addReplayPages } from '../support/replay-pages.ts';
import { serveSite } from '../support/site.ts';

// Generated tests, run by Node with no extension, against each way of calling a tool.

const AWKWARD = '\'"`${x}\\ </script> \u2028 茶';
const NOTES = 'notes://all';
const IGNORED = [
  { tool: 'note', path: ['result', 'content', '*', 'text', 'id'] },
  { tool: undefined, path: ['resources', NOTES, '*', 'id'] },
];

let site;
beforeAll(async () => void (site = await serveSite()));
afterAll(() => site.close());

const said = (text) => ({ output: snap(textResult(text)) });

function record(runtime: string, has: string[]) {
  const at = (path) => `https://recorded.example${path}`;
  const story = new Story().open(at('/a'), runtime).resource(NOTES, []);
  const note = { text: AWKWARD, id: 7 };
  story.call(
    'note',
    { text: AWKWARD },
    said(JSON.stringify(note)),
    () => has.includes('resources') && story.push(NOTES, [note]),
  );
  story.call('refuse', {}, { status: 'tool-error', output: snap({ ...textResult('No'), isError: true }) });
  if (has.includes('plain')) story.call('plain', {}, { output: snap({ sum: 3 }) });
  if (has.includes('throws')) story.call('fail', {}, { status: 'threw', error: { name: 'Error', message: 'Broken' } });
  if (has.includes('cancel')) story.call('hang', {}, { status: 'cancelled', duration: 50 });
  if (has.includes('forms')) story.call('greet', { who: 'Ann' }, said('Hello Ann'));
  const top = story.doc;
  story.doc = 'frame';
  const frame = { url: at('/frame'), origin: at(''), top: false, frame: 1, shownAt: story.time, arrival: 'load' };
  story.add({ type: 'document-opened', ...frame }).call('where.frame', {}, said('/frame'));
  story.doc = top;
  story.call('leave', {}, null).open(at('/b'), runtime).call('where.b', {}, said('/b'));
  story
    .wait(5000)
    .open(at('/c'), runtime)
    .wait(5000)
    .add({ type: 'navigated', url: at('/c#d'), how: 'hash change' });
  story.call('where.c', {}, said('/c#d'));
  return stepsOf(story.log, story.calls);
}

test.each([
  ['native', undefined, ['plain', 'throws', 'cancel', 'forms']],
  ['@w3c/webmcp-polyfill', 'w3c', ['plain', 'throws', 'cancel']],
  ['@mcp-b/global 5', 'global-5', ['plain', 'throws', 'resources', 'forms']],
  ['@mcp-b/global 4', 'global-4', ['plain', 'resources']],
  ['@mcp-b/global 1', 'global-1', ['resources']],
  ['@mcp-b/webmcp-polyfill 4', 'polyfill-4', ['plain', 'throws']],
])('passes on %s, across frames and navigations', async (runtime, polyfill, has) => {
  const { passed, output } = await runGenerated(generateTest('puppeteer', record(runtime, has), IGNORED), {
    BASE_URL: addReplayPages(site, polyfill),
  });
  expect(passed, output).toBe(true);
});

test('fails on a resource’s path that is not ignored, and names the step', async () => {
  const code = generateTest('puppeteer', record('@mcp-b/global', ['resources']), IGNORED.slice(0, 1));
  const { passed, output } = await runGenerated(code, { BASE_URL: addReplayPages(site, 'global-5') });
  expect(passed).toBe(false);
  expect(output).toMatch(/Step 2, note: [^]*notes:\/\/all[^]*id: 7/);
});
