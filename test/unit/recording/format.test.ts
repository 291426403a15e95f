import { readFileSync } from 'node:fs';
import { gzipSync } from 'node:zlib';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { EventLog } from '../../../src/engine/log/event-log.ts';
import { FILE_BYTES } from '../../../src/engine/recording/format.ts';
import { readRecording } from '../../../src/engine/recording/read.ts';
import { eventsToSave, fileNameOf, writeRecording } from '../../../src/engine/recording/write.ts';
import { ABOUT, fileOf, open, outline, sessions, snap, Story } from '../../support/story.ts';

const awkward = fc.oneof(
  fc.string({ unit: 'grapheme' }),
  fc.constantFrom('a\r\nb', '\u2028', '\ufffd', '\ufeff', '"\\'),
);
const anySession = sessions(fc.oneof(fc.jsonValue({ maxDepth: 2 }), awkward, fc.constant('\ud800')), awkward);
const seeded = { seed: 7, numRuns: 60 };

async function expectRoundTrip(log: EventLog) {
  const recording = await open(await fileOf(log));
  expect(recording.problems).toEqual([]);
  expect(recording.log.events).toEqual(await eventsToSave(log));
  expect(outline(recording.log.model)).toEqual(outline(log.model));
  expect(recording.log.droppedPayloads).toBe(log.droppedPayloads);
}

describe('a round trip gives the same events, rows, counts and findings', () => {
  test('for any session', async () => {
    await fc.assert(
      fc.asyncProperty(anySession, (play) => expectRoundTrip(play().log)),
      seeded,
    );
  });

  test('after Clear', async () => {
    const property = fc.asyncProperty(anySession, async (play) => {
      const story = play();
      story.log.clear();
      await expectRoundTrip(story.log);
      await expectRoundTrip(
        story.call('cart.add', {}, { output: snap(1) }, () => story.push('state://cart', 'new')).log,
      );
    });
    await fc.assert(property, seeded);
  });

  test('after the log has dropped payloads and rows', async () => {
    const property = fc.asyncProperty(anySession, async (play) => {
      const story = play(new EventLog({ events: 25, size: 3000 }));
      for (let call = 0; call < 14; call++) story.call('cart.add', 'long '.repeat(100), { output: snap(call) });
      expect(story.log.model.rows.some((row) => row.kind === 'gap')).toBe(true);
      await expectRoundTrip(story.log);
    });
    await fc.assert(property, seeded);
  });
});

function shortStory() {
  const story = new Story().open().tool('cart.add').resource('state://cart', []);
  for (const item of ['crème', '茶', '🍰'])
    story.call('cart.add', { item }, { output: snap(item) }, () => story.push('state://cart', [item]));
  return story;
}

const { log } = shortStory();
const file = await fileOf(log);
const lines = file.trimEnd().split('\n');
const withLine = (index, line) => lines.with(index, line).join('\n');

describe('a file as people save it', () => {
  test.each([
    ['a BOM', `\ufeff${file}`],
    ['CRLF', file.replaceAll('\n', '\r\n')],
    ['CR', file.replaceAll('\n', '\r')],
    ['blank lines and stray spaces', `\n \n${file.replaceAll('\n', ' \n\t\n')}`],
    ['no final line end', file.trimEnd()],
  ])('opens the same with %s', async (_, text) => {
    const recording = await open(text);
    expect(recording.problems).toEqual([]);
    expect(recording.log.events).toEqual(await eventsToSave(log));
  });

  test('keeps characters and line numbers across the chunks that it is read in', async () => {
    const head = `${lines[0]}\r\n`;
    for (const shift of [-1, 0, 1]) {
      const padding = ' '.repeat(2 ** 20 - head.length + shift - 1);
      const { problems } = await open(head, padding, '\r\n', 'oops\r\n', lines.slice(1).join('\r\n'));
      expect(problems).toEqual(['1 damaged line was skipped: line 3 is not JSON.']);
    }
    const long = new Story().open().call('say', '茶🍰'.repeat(400_000), null).log;
    expect((await open(await fileOf(long))).log.events).toEqual(long.events);
  });
});

describe('a damaged file', () => {
  test('opens as far as it goes and says so, wherever it is cut', async () => {
    const bytes = Buffer.from(file);
    for (let end = lines[0].length; end < bytes.length - 1; end++) {
      const cut = bytes.subarray(0, end);
      const whole = cut
        .toString()
        .split('\n')
        .slice(1)
        .filter((line) => lines.includes(line)).length;
      const recording = await open(cut);
      expect(recording.log.events).toEqual(log.events.slice(0, whole));
      expect(recording.problems).toEqual([
        expect.stringMatching(`truncated.* ${whole} of its ${log.events.length} events`),
      ]);
    }
  });

  test('still says that it was truncated after being exported again', async () => {
    const cut = await open(lines.slice(0, -2).join('\n'));
    const again = await readRecording(await writeRecording(cut.log.events, cut.header));
    expect(again.problems).toEqual(['It was made from a truncated file, which had lost 2 events.']);
  });

  test.each([
    [lines[6].slice(0, 40), 'is not JSON'],
    ['[1]', 'is not an event'],
    [lines[6].replace('call-start', 'call-begun'), 'has an event type that this release does not know'],
    [lines[6].replace('"agent"', '7'), 'has a missing or wrong “caller”'],
    [lines[6].replace('"doc"', '"dog"'), 'has a missing or wrong “doc”'],
    [lines[5], 'repeats an earlier event’s id'],
  ])('reports a bad line, and leaves a gap in its place: %#', async (line, fault) => {
    const recording = await open(withLine(6, line));
    expect(recording.problems).toEqual([`1 damaged line was skipped: line 7 ${fault}.`]);
    expect(recording.log.model.totals.calls).toBe(2);
    expect(recording.log.model.rows.filter((row) => row.kind === 'gap')).toMatchObject([
      { reason: 'invalid', dropped: 1 },
    ]);
    await expectRoundTrip(recording.log);
  });

  test('does not misread text that was saved in another encoding', async () => {
    const { problems } = await open(Buffer.from(lines.slice(0, 7).join('\n') + '\n', 'latin1'));
    expect(problems.at(-1)).toBe('1 damaged line was skipped: line 7 is not UTF-8 text.');
  });

  test('opens the first of two recordings that were joined', async () => {
    const recording = await open(file, file);
    expect(recording.log.events).toEqual(await eventsToSave(log));
    expect(recording.problems).toEqual([
      `Another recording starts on line ${lines.length + 1}. Only the first was opened.`,
    ]);
  });

  test('gives up on a long run of something else', async () => {
    const { problems } = await open(file, 'noise\n'.repeat(100_000));
    expect(problems).toEqual([
      expect.stringMatching(/^1,000 damaged lines/),
      expect.stringMatching(/^Reading stopped/),
    ]);
  });
});

describe('a file that cannot be opened names the cause', () => {
  const header = JSON.parse(lines[0]);
  test.each([
    ['', /empty/],
    ['\ufeff \r\n\n', /empty/],
    ['name,price\ntea,4', /not a WebMCP Lens recording/],
    ['{\n  "log": {\n    "version": "1.2"', /HAR file/],
    ['{"jsonrpc":"2.0","id":1,"result":{}}', /Check a message/],
    ['<!doctype html>', /HTML/],
    [gzipSync(file), /compressed archive/],
    [Buffer.from(`\ufeff${file}`, 'utf16le'), /UTF-16/],
    [Buffer.from([0x89, 0x50, 0x4e, 0x47, 0, 0, 0, 13]), /not a text file/],
    [lines.slice(1).join('\n'), /header .* is missing/],
    [JSON.stringify(header, null, 2), /reformatted/],
    [`\`\`\`json\n${file}\`\`\``, /other text before the recording/],
    [`# From the bug report\n${file}`, /other text before the recording/],
    [lines[0].slice(0, 20), /truncated inside its first line/],
    [lines[0].slice(0, 50), /truncated inside its first line/],
    [withLine(0, JSON.stringify({ format: header.format, version: 2 })), /version 2, from a newer/],
    [withLine(0, JSON.stringify({ ...header, events: 'many' })), /“events” is missing or wrong/],
    ['['.repeat(3_000_000), /Line 1 is nested more than 200 levels/],
    [withLine(3, `{"a":${'['.repeat(200)}${']'.repeat(200)}}`), /Line 4 is nested more than 200 levels/],
  ])('%#', async (content, cause) => {
    const error = await open(content).catch((thrown) => thrown);
    expect(error).toBeInstanceOf(Error);
    expect(error.message).toMatch(cause);
  });

  test('from its size or its start alone', async () => {
    const megabyte = new Blob(['x'.repeat(2 ** 20)]);
    let reads = 0;
    const sized = (size) => ({ size, slice: () => (reads++, megabyte) }) as Blob;
    await expect(readRecording(sized(FILE_BYTES + 1))).rejects.toThrow(
      'is 513 MB, and the limit for a recording is 512 MB',
    );
    expect(reads).toBe(0);
    await expect(readRecording(sized(FILE_BYTES))).rejects.toThrow('not a WebMCP Lens recording');
    expect(reads).toBe(1);
  });
});

test('a large log is written and read in slices, with progress, and can be cancelled', async () => {
  const story = new Story().open().tool('cart.add');
  for (let call = 0; call < 20_000; call++) story.call('cart.add', { call }, { output: snap(call) });
  const [written, read] = [[], []] as number[][];
  const blob = await writeRecording(story.log.events, ABOUT, { onProgress: (share) => written.push(share) });
  const recording = await readRecording(blob, { onProgress: (share) => read.push(share) });
  expect(recording.log.model.totals.calls).toBe(20_000);
  for (const shares of [written, read]) {
    expect(shares.length).toBeGreaterThan(0);
    expect(shares).toEqual(shares.filter((share) => share <= 1).toSorted((a, b) => a - b));
  }
  const controller = new AbortController();
  const cancelled = readRecording(blob, { signal: controller.signal, onProgress: () => controller.abort() });
  await expect(cancelled).rejects.toMatchObject({ name: 'AbortError' });
});

test('a file is named after the time, and after the host unless it is shared', () => {
  const url = 'https://shop.example:8443/a?b';
  expect(fileNameOf(url, { exportedAt: 0 })).toBe('webmcp-shop.example-1970-01-01T00-00-00.jsonl');
  expect(fileNameOf(url, { exportedAt: 0, shared: true })).toBe('webmcp-1970-01-01T00-00-00-shared.jsonl');
  expect(fileNameOf(undefined, { exportedAt: 0 })).toBe('webmcp-1970-01-01T00-00-00.jsonl');
});

test('a version 1 file opens', async () => {
  const { log: opened, problems } = await open(
    readFileSync(new URL('../../fixtures/formats/recording-v1.jsonl', import.meta.url)),
  );
  const { totals, toolLogs, resourceLogs, rows } = opened.model;
  expect(problems).toEqual([]);
  expect(totals).toEqual({ calls: 4, failed: 1, changes: 3 });
  expect(toolLogs.size).toBe(7);
  expect([...resourceLogs.values()].map(({ uri }) => uri)).toEqual(['state://cart', 'state://route', 'state://search']);
  expect([...opened.model.findings.values()].flat()).toMatchObject([
    { rule: 'echo', subject: { name: 'state://cart' } },
  ]);
  expect(rows.find((row) => row.status === 'tool-error').input.json).toBe('{"productId":"théière"}');
});

test('a site’s login is left out of whichever member has it first', async () => {
  const event = { id: 1, doc: 'A', time: 1, type: 'document-opened', url: 'https://shop.test/' };
  const file = await writeRecording([{ ...event, loadedFrom: 'https://stage:tulip@shop.test/' }], ABOUT);
  expect(await file.text()).toContain('"loadedFrom":"https://shop.test/"');
});
