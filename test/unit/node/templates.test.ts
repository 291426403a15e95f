import { expect, test } from 'vitest';
import { variablesIn } from '../../../src/node/library/templates.ts';

test.each([
  ['shop://products/{id}', 'shop://products/tea%20pot', { id: 'tea%20pot' }],
  ['shop://products/{id}', 'shop://products/mug/reviews', undefined],
  ['shop://products/{id}/reviews', 'shop://products/mug/reviews', { id: 'mug' }],
  ['file:///{+path}', 'file:///a/b.txt', { path: 'a/b.txt' }],
  ['map://{x,y}{/zoom}', 'map://1,2/3', { x: '1', y: '2', zoom: '3' }],
  ['shop://search{?q,page}', 'shop://search?page=2', { page: '2' }],
  ['a.b://{id}', 'axb://1', undefined],
])('%s and %s', (template, uri, variables) => {
  expect(variablesIn(template, uri)).toEqual(variables);
});

test('a template that would take too long to match fits nothing', () => {
  expect(variablesIn(`${'{+part}'.repeat(12)}!`, 'shop://products/a-mug-with-a-long-name')).toBeUndefined();
}, 2000);
