import { expect, test } from 'vitest';
import { isRefusal } from '../../../src/engine/calls/results.ts';

test.each(['Error', 'Error: no such id', 'Error 404', 'Error saving it', '{"ok":false}', { status: 'error' }])(
  '%j reads as a refusal',
  (result) => expect(isRefusal(result)).toBe(true),
);

test.each(['Error rate is 3%', 'Errors: none', 'Saved', { error: null, errors: [] }])('%j does not', (result) =>
  expect(isRefusal(result)).toBe(false),
);
