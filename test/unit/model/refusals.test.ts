import { expect, test } from 'vitest';
import { isRefusal } from '../../../src/engine/calls/results.ts';

const text = (words) => ({ content: [{ type: 'text', text: words }] });

test.each([
  'Error: no such id',
  'TypeError: Failed to fetch',
  '{"ok":false}',
  { status: 'error' },
  text('{"error":"Kein Treffer"}'),
  { ...text('Kein Treffer'), structuredContent: { success: false } },
])('%j has the shape of a refusal', (result) => expect(isRefusal(result)).toBe(true));

test.each(['Error rate is 3%', 'Unknown Pleasures', text('Missing You'), { error: null, errors: [] }])(
  '%j has not',
  (result) => expect(isRefusal(result)).toBe(false),
);
