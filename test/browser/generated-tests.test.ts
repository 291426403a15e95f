import { mkdtempSync, readFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { testBody } from '../../src/engine/replay/generate.ts';
import { recordedRun, replaySteps } from '../../src/engine/replay/steps.ts';
import * as library from '../../src/node/index.ts';
import { useBrowser } from '../support/browsers.ts';
import { runGenerated } from '../support/generated-test.ts';
import { addReplayPages } from '../support/replay-pages.ts';
import { open, snap, Story, textResult } from '../support/story.ts';
import { toolPage } from '../support/tool-pages.ts';

// The steps of generated tests, against each way of calling a tool. regression.test.ts runs whole files.

const AWKWARD = '\'"`${x}\\ </script> \u2028 茶';
const NOTES = 'notes://all';

const said = (text) => ({ output: snap(textResult(text)) });

function record(runtime: string, has: string[], kept = AWKWARD) {
  const at = (path) => `https://recorded.example${path}`;
  const story = new Story().open(at('/a'), runtime).tool('fail');
  if (has.includes('resources')) story.resource(NOTES, []);
  const note = { text: AWKWARD, id: 7 };
  story.call(
    'note',
    { text: AWKWARD },
    said(JSON.stringify(note)),
    () => has.includes('resources') && story.push(NOTES, [{ ...note, text: kept }]),
  );
  story.call('refuse', {}, { status: 'tool-error', output: snap({ ...textResult('No'), isError: true }) });
  if (has.includes('plain')) story.call('plain', {}, { output: snap({ sum: 3 }) });
  if (has.includes('plain')) story.call('empty', {}, { output: snap('') });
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
  return replaySteps(story.log, story.calls);
}

const AsyncFunction = (async () => {}).constructor;

async function runSteps(tabs, steps, polyfill?) {
  const origin = addReplayPages(tabs.site, polyfill);
  const scope = { ...library, steps: library.testSteps(await library.attach(await tabs.visit()), origin) };
  await AsyncFunction(...Object.keys(scope), testBody(steps, {}))(...Object.values(scope));
  return 'passed';
}

describe('on native WebMCP', () => {
  const tabs = useBrowser();

  test('the steps pass, across frames and navigations', async () => {
    expect(await runSteps(tabs, record('native', ['plain', 'throws', 'cancel', 'forms']))).toBe('passed');
  });

  test('the address, the tools and the dialogs are compared, and the text is not', async () => {
    const url = tabs.site.add(
      toolPage(`
        const broken = new URLSearchParams(location.search).get('broken');
        window.ready = offer('archive', () => {
          const id = crypto.randomUUID();
          if (!confirm(broken === 'dialog' ? 'Delete everything?' : 'Archive ' + id + '?')) return 'Kept';
          document.body.append('Archived at ' + Math.random());
          if (broken !== 'address') history.pushState(null, '', '/archive/' + id);
          if (broken !== 'tool') offer('restore', () => 'Restored');
          return 'Archived';
        });`),
    );
    const page = await tabs.visit();
    const lens = await library.attach(page);
    await page.goto(url);
    page.once('dialog', (dialog) => void dialog.accept());
    await lens.run('archive');
    const file = join(mkdtempSync(join(tmpdir(), 'page-')), 'flow.jsonl');
    await lens.save(file);
    const { log } = await open(readFileSync(file));
    const steps = replaySteps(
      log,
      log.model.rows.filter(({ kind }) => kind === 'call'),
    );
    const run = async (query) => {
      const runner = library.testSteps(
        await library.attach(await tabs.visit()),
        new URL(url).origin + query,
        recordedRun(steps),
      );
      return AsyncFunction('steps', testBody(steps, {}))(runner).then(() => 'passed', String);
    };
    expect(await Promise.all(['', '?broken=address', '?broken=tool', '?broken=dialog'].map(run))).toEqual([
      'passed',
      expect.stringContaining('page.url: expected'),
      expect.stringContaining('page.toolsAdded: expected ["restore"], got nothing'),
      expect.stringContaining('result: expected "Archived", got "Kept"'),
    ]);
  });

  test('a test that the first release generated still passes', async () => {
    const code = readFileSync(new URL('../fixtures/formats/generated-test-0.1.0.mjs.txt', import.meta.url), 'utf8');
    const { passed, output } = await runGenerated('puppeteer', code, { BASE_URL: addReplayPages(tabs.site) });
    expect(passed, output).toBe(true);
  });
});

describe('on a polyfill', () => {
  const tabs = useBrowser({ native: false });

  test('the steps pass on each', async () => {
    const abilities = {
      w3c: ['plain', 'throws', 'cancel'],
      'global-5': ['plain', 'throws', 'resources', 'forms'],
      'global-4': ['plain', 'resources'],
      'global-1': ['resources'],
      'polyfill-4': ['plain', 'throws'],
    };
    const runs = Object.entries(abilities).map(async ([polyfill, has]) => [
      polyfill,
      await runSteps(tabs, record(polyfill, has), polyfill).catch(String),
    ]);
    expect(await Promise.all(runs)).toEqual(Object.keys(abilities).map((polyfill) => [polyfill, 'passed']));
  });

  test('a resource’s field that differs fails, and is named with its step', async () => {
    await expect(runSteps(tabs, record('global-5', ['resources'], 'Other'), 'global-5')).rejects.toThrow(
      /^Step 1, note:\n {2}notes:\/\/all \[0\]\.text: expected "Other", got /,
    );
  });
});
