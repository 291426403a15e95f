import { mkdtempSync, openAsBlob, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { auditorOf, findingsIn } from '../../../src/engine/audit/auditor.ts';
import { EventLog } from '../../../src/engine/log/event-log.ts';
import { readRecording } from '../../../src/engine/recording/read.ts';
import { SavedRun } from '../../../src/node/commands/shared/saved-run.ts';
import { Story, textResult, snap } from '../../support/story.ts';

const named = (log) => findingsIn(log, { withEnded: true }).map(({ rule, subject }) => `${rule.id} ${subject.name}`);

test('a saved run has the findings of every page, although one log gave up its oldest events', async () => {
  const folder = mkdtempSync(join(tmpdir(), 'saved-run-'));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  const long = new Story(new EventLog({ events: 40, size: Infinity }));
  auditorOf(long.log);
  long
    .open()
    .tool('early')
    .call('early', {}, { output: snap(textResult('x'.repeat(200_000))) });
  for (let count = 0; count < 60; count++) long.call('early', { count }, { output: snap(textResult('Done')) });
  // Its second document, so that the two logs share no document's id.
  const short = new Story().open().open('https://shop.example/next').tool('blank', { description: '' });
  short.log.forgetClosed();

  const saved = new SavedRun(join(folder, 'run.jsonl'));
  for (const { log } of [long, short]) {
    saved.startPage(log);
    await saved.endPage();
  }
  await saved.write();
  const { log, problems } = await readRecording(await openAsBlob(join(folder, 'run.jsonl')));
  expect([long.log.hasForgotten, problems]).toEqual([true, []]);
  expect(named(log)).toContain('output-too-long early');
  expect(named(log).sort()).toEqual([...named(long.log), ...named(short.log)].sort());
});
