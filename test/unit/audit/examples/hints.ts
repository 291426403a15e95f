import { hints, TOTAL } from './parts.ts';

export const HINT_EXAMPLES = {
  'hints-contradict': {
    fails: { 'readOnlyHint and destructiveHint': hints({ readOnlyHint: true, destructiveHint: true }) },
    passes: { agree: hints({ readOnlyHint: true, destructiveHint: false }) },
  },
  'hint-invalid': {
    fails: { 'should be readOnlyHint': hints({ readonly: true }), 'is "false"': hints({ readOnlyHint: 'false' }) },
    passes: { 'others’ annotations': hints({ title: 'Add', readOnlyHint: false, audience: ['user'] }) },
  },
  'destructive-unmarked': {
    fails: { 'without destructiveHint': hints({ destructiveHint: true }, ['destructiveHint']) },
    passes: {
      kept: hints({ destructiveHint: true }),
      both: hints({ destructiveHint: true, consequentialHint: true }, ['destructiveHint']),
    },
  },
  'hint-dropped': {
    fails: {
      'without idempotentHint': hints({ idempotentHint: true }, ['idempotentHint']),
      'without outputSchema': (page) => page.tool({ outputSchema: TOTAL }).runtime(['outputSchema']),
    },
    passes: {
      'made up for': hints({ destructiveHint: true, consequentialHint: true }, ['destructiveHint']),
      'both set, and both dropped': hints({ destructiveHint: true, consequentialHint: true }, [
        'destructiveHint',
        'consequentialHint',
      ]),
      'not set': hints({ idempotentHint: false }, ['idempotentHint']),
      kept: hints({ idempotentHint: true }),
    },
  },
};
