import { expect, test } from 'vitest';
import { faultsOfLeftPages } from '../../../src/engine/audit/departures.ts';
import { Page } from '../../support/scripted-page.ts';

const [BROKEN, SOUND] = [{ sku: { type: 'strng' } }, { sku: { type: 'string' } }];
const left = (page) => faultsOfLeftPages(page.log).map(({ rule, isPast }) => [rule.id, isPast]);

test('a recording keeps the fault of a tool on a page or a route that was left', () => {
  expect(left(new Page().takes(BROKEN).load())).toEqual([['schema-invalid', true]]);
  const route = { url: 'https://shop.test/next', how: 'pushState' };
  expect(left(new Page().takes(BROKEN).emit('navigated', route).remove())).toEqual([['schema-invalid', true]]);
});

test('but not one that is still live, or that was mended', () => {
  expect(left(new Page().takes(BROKEN).load().takes(BROKEN))).toEqual([]);
  expect(left(new Page().takes(BROKEN).load().takes(SOUND).load())).toEqual([]);
});
