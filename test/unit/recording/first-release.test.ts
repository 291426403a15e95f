import { expect, test } from 'vitest';
import { readRecording } from '../../../src/engine/recording/read.ts';
import { writeRecording } from '../../../src/engine/recording/write.ts';

test.each([true, undefined])('messages hold placeholders if the header alone says so: %s', async (shared) => {
  const message = { type: 'mcp', message: 1, connection: 'c', direction: 'client-to-server', payload: { json: '{}' } };
  const file = await writeRecording([{ id: 1, doc: 'd', time: 1, ...message }], { exportedAt: 1, shared });
  expect((await readRecording(file)).log.model.messages.map((event) => event.payload.shared)).toEqual([shared]);
});
