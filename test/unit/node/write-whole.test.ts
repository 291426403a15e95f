import { chmodSync, mkdtempSync, readdirSync, readFileSync, readlinkSync, rmSync } from 'node:fs';
import { statSync, symlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterEach, beforeEach, expect, test } from 'vitest';
import { requireWritable, writeWhole } from '../../../src/node/write-whole.ts';

let folder = '';
const at = (name: string) => join(folder, name);
beforeEach(() => void (folder = mkdtempSync(join(tmpdir(), 'write-whole-'))));
afterEach(() => rmSync(folder, { recursive: true }));

test('a write that fails half way leaves the old file, and nothing beside it', async () => {
  writeFileSync(at('run.jsonl'), 'good');
  async function* halfWay() {
    yield Buffer.from('half');
    throw new Error('no space left');
  }
  const failing = Object.assign(new Blob([]), { stream: halfWay });
  await expect(writeWhole(at('run.jsonl'), failing)).rejects.toThrow(`Could not write ${at('run.jsonl')}: no space`);
  expect(readFileSync(at('run.jsonl'), 'utf8')).toBe('good');
  expect(readdirSync(folder)).toEqual(['run.jsonl']);
});

test('a file keeps its permissions, and a new one gets those asked for, and its folder', async () => {
  writeFileSync(at('old'), '');
  chmodSync(at('old'), 0o660);
  await writeWhole(at('old'), new Blob(['new']));
  await writeWhole(at('deep/new'), 'new', 0o600);
  expect([at('old'), at('deep/new')].map((file) => statSync(file).mode & 0o777)).toEqual([0o660, 0o600]);
  expect(readFileSync(at('old'), 'utf8')).toBe('new');
});

test('a link stays a link, whether or not its file exists', async () => {
  symlinkSync('real', at('link'));
  for (const text of ['first', 'second']) {
    await writeWhole(at('link'), text);
    expect([readlinkSync(at('link')), readFileSync(at('real'), 'utf8')]).toEqual(['real', text]);
  }
});

test('a place that cannot be written is refused beforehand, and nothing is made', async () => {
  writeFileSync(at('file'), '');
  symlinkSync('loop', at('loop'));
  await expect(requireWritable(folder)).rejects.toThrow('It is a folder.');
  await expect(requireWritable(at('file/below'))).rejects.toThrow('not a directory');
  await expect(requireWritable(at('loop'))).rejects.toThrow('symbolic links');
  await requireWritable(at('not/yet/there'));
  expect(readdirSync(folder)).toEqual(['file', 'loop']);
});
