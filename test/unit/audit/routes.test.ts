import { expect, test } from 'vitest';
import { isRoute, routeOf } from '../../../src/engine/audit/baseline/routes.ts';

const ROUTES = ['/doctors/*', '/doctors/:id', '/doctors/new', '/ärzte/[id]/', '/docs/[...slug]', '/#/orders/:id'];

test.each([
  ['/doctors/7', '/doctors/:id'],
  ['/doctors/7/?tab=a/b#reviews', '/doctors/:id'],
  ['/doctors/new', '/doctors/new'],
  ['/doctors/7/reviews', '/doctors/*'],
  ['/%C3%A4rzte/7', '/ärzte/[id]/'],
  ['/docs/a/b', '/docs/[...slug]'],
  ['/#/orders/7?x', '/#/orders/:id'],
  ['/doctors', undefined],
  ['/orders/7', undefined],
  ['/old/doctors/7', undefined],
])('%s has the route %s', (path, route) => expect(routeOf(ROUTES, path)).toBe(route));

test('syntax that would match nothing is no route', () => {
  expect(ROUTES.filter(isRoute)).toEqual(ROUTES);
  expect(['doctors', '/a/:id?', '/a/:id(\\d+)', '/*/a', '/a/{id}', '/a/$id', '/[[...a]]'].filter(isRoute)).toEqual([]);
});
