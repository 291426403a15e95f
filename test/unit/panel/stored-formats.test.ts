import { expect, test } from 'vitest';
import { readSettings } from '../../../src/events/settings.ts';
import { readDraft } from '../../../src/engine/form/draft.ts';
import { readStoredArguments } from '../../../src/engine/form/stored-arguments.ts';
import storedArguments from '../../fixtures/formats/arguments-v1.json';
import storedSettings from '../../fixtures/formats/settings-v1.json';

test('version 1 settings open whole', () => {
  expect(readSettings(storedSettings)).toMatchObject(storedSettings);
});

test('one damaged setting does not cost the others', () => {
  expect(readSettings({ ...storedSettings, paused: 7 })).toMatchObject({ ...storedSettings, paused: [] });
  expect(readSettings(undefined)).toMatchObject({ preserveLog: true, reread: true });
});

test('version 1 saved arguments open whole', () => {
  const { draft, sets } = readStoredArguments(storedArguments);
  const sent = (stored) => readDraft({ type: 'object' }, stored).value;
  expect(sent(draft)).toEqual({ productId: 'mug', quantity: 2, gift: true, note: null, tags: ['a'] });
  expect(sets.map((set) => [set.name, sent(set.draft)])).toEqual([['As JSON', { productId: 'kettle' }]]);
});
