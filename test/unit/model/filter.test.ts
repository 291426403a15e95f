import fc from 'fast-check';
import { expect, test } from 'vitest';
import { exactTerm } from '../../../src/common/query.ts';
import { matchingTools } from '../../../src/engine/calls/tool-list.ts';
import { RowFilter } from '../../../src/engine/log/filter.ts';
import { surfaceOf } from '../../../src/engine/model/surface.ts';
import { Page } from '../../support/scripted-page.ts';

function shop() {
  const page = new Page().tool({ name: 'cart.add' }).tool({ name: 'cart.add_many' });
  const call = (name, caller, input, status, members) =>
    page.start(input, { name, caller }).end(status, { name, ...members });
  call('cart.add', 'panel', { sku: 'MUG-1' }, 'ok', { output: { json: '"Added a \\"mug\\""' } });
  call('cart.add', 'agent', { sku: 'x (1)' }, 'tool-error', { output: { json: '{"isError":true}' } });
  call('cart.add_many', 'page', { url: 'https://a.test' }, 'threw', {
    error: { name: 'Error', message: 'Out of stock' },
  });
  return page;
}

const statuses = (page, query) => new RowFilter(page.log.model, query, ['calls']).rows().map((row) => row.status);

test.each([
  ['', ['ok', 'tool-error', 'threw']],
  ['  mug-1 ', ['ok']],
  ['"out of stock"', ['threw']],
  ['"a \\"mug\\""', ['ok']],
  ['(1)', ['tool-error']],
  ['.*', []],
  ['https://a.test', ['threw']],
  ['threw', ['threw']],
  ['status: threw', ['threw']],
  ['status: -caller:page', ['ok', 'tool-error']],
  ['tool:"Cart.Add"', ['ok', 'tool-error']],
  ['status:ok', ['ok']],
  ['status:failed', ['tool-error', 'threw']],
  ['-status:ok -caller:page', ['tool-error']],
  ['status:', ['ok', 'tool-error', 'threw']],
  ['tool:many', ['threw']],
  ['tool:"cart.add"', ['ok', 'tool-error']],
  ['caller:agent', ['tool-error']],
  ['frame:top', ['ok', 'tool-error', 'threw']],
  ['-frame:top', []],
  ['cart -stock', ['ok', 'tool-error']],
])('%j keeps %j', (query, expected) => {
  expect(statuses(shop(), query)).toEqual(expected);
});

test('a row is tested again when its call ends', () => {
  const page = new Page().tool().start();
  const filter = new RowFilter(page.log.model, 'status:failed');
  expect(filter.rows()).toHaveLength(0);
  page.end('threw', { error: { name: 'Error', message: 'No' } });
  expect(filter.rows()).toHaveLength(1);
});

test('an exact term finds its own tool and no other, whatever the name', () => {
  fc.assert(
    fc.property(fc.string({ minLength: 1 }), (name) => {
      const page = new Page().start({}, { name }).start({}, { name: `${name}2` });
      expect(new RowFilter(page.log.model, exactTerm('tool', name)).rows().map((row) => row.name)).toEqual([name]);
    }),
    { seed: 5 },
  );
});

test.each([
  ['status:threw', ['cart.add_many']],
  ['caller:panel', ['cart.add']],
  ['-status:failed', []],
])('among tools, %j keeps those with such a call', (query, names) => {
  const { tools } = surfaceOf(shop().log.model);
  expect(matchingTools(tools, query, () => []).map(({ name }) => name)).toEqual(names);
});

test('a call is found as held only while it is', () => {
  const page = new Page().tool().start();
  const { document, time, number } = page.log.model.rows.at(-1);
  page.log.record(document.id, { type: 'call-overridden', time, call: number, kind: 'hold', held: 'input' });
  expect(statuses(page, 'held')).toEqual(['running']);
  expect(statuses(page.end('ok'), 'held')).toEqual([]);
});
