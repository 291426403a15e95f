import { expect, test } from 'vitest';
import { timingOf } from '../../../src/engine/calls/tool-list.ts';
import { writeForSharing } from '../../../src/engine/recording/sharing/share.ts';
import { replaySteps } from '../../../src/engine/replay/steps.ts';
import { MemoryHost } from '../../support/memory-host.ts';
import { Page } from '../../support/scripted-page.ts';
import { ABOUT, open } from '../../support/story.ts';

const HANG = { kind: 'hang' };

function connect(host, doc, origin) {
  const info = { url: `${origin}/`, origin, top: true, secure: true, late: false, shownAt: 1, arrival: 'load' };
  host.listener.opened(doc, 0, info);
}

test('a document gets the overrides of its own origin before anything else, and none while they are off', async () => {
  const host = new MemoryHost();
  const { overrides } = host.session;
  await overrides.set('https://shop.test', 'pay', HANG);
  connect(host, 'shop', 'https://shop.test');
  connect(host, 'other', 'https://other.test');
  await overrides.turn(false);
  expect(host.commands.map(({ type, rules }) => rules ?? type)).toEqual([
    { pay: HANG },
    'attach',
    {},
    'attach',
    {},
    {},
  ]);
  await expect(overrides.set('https://shop.test', 'pay', { kind: 'delay', ms: NaN })).rejects.toThrow('from 0 to');
  expect(overrides.all).toEqual([{ origin: 'https://shop.test', name: 'pay', rule: HANG, isOn: false }]);

  await overrides.set('https://shop.test', 'notify', HANG);
  expect(host.commands.at(-2).rules).toEqual({ notify: HANG });
});

test('an overridden call raises nothing, is not timed, and is marked in a shared recording without its values', async () => {
  const page = new Page().tool({ outputSchema: { type: 'object' } }).start();
  const [row] = page.log.model.rows.filter(({ kind }) => kind === 'call');
  const edit = { kind: 'hold', decision: 'continue', input: { json: '{"name":"Lindqvist"}' } };
  page.log.record(row.document.id, { type: 'call-overridden', time: row.time, call: row.number, ...edit });
  page.end('ok', { output: { json: '"not an object"' } });
  expect(page.findings()).toEqual([]);
  expect(timingOf(row.log)).toBeUndefined();
  expect(replaySteps(page.log, [row])[0].obstacle).toContain('An override');

  const { log } = await open(await writeForSharing(page.log, ABOUT));
  expect(log.model.rows.at(-1).override).toMatchObject({ kind: 'hold', decision: 'continue' });
  expect(JSON.stringify(log.events)).not.toContain('Lindqvist');
});
