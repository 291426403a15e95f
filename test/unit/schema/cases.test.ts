import { assert, expect, test } from 'vitest';
import { asForm, asJson, readDraft } from '../../../src/engine/form/draft.ts';
import { schemaProblems } from '../../../src/engine/schema/validate.ts';
import { formCases } from '../../support/form-cases.ts';
import { fillDraft, restored } from './fill.ts';

test.each(formCases)('$id', ({ inputSchema, fill, expect: wanted }) => {
  expect(schemaProblems(inputSchema)).toEqual([]);
  const draft = fillDraft(inputSchema, fill);
  const json = asJson(inputSchema, draft);
  const retyped = asForm(inputSchema, { mode: 'json', text: json.mode === 'json' ? json.text : '' });
  const stored = restored(draft);
  for (const variant of [draft, json, retyped, stored]) {
    assert(variant);
    const { value, problems } = readDraft(inputSchema, variant);
    if (wanted.invalid === undefined) expect({ value, problems }).toEqual({ value: wanted.args, problems: [] });
    else expect(problems.map(({ pointer }) => pointer)).toEqual([wanted.invalid]);
  }
});
