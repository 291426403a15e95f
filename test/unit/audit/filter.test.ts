import { expect, test } from 'vitest';
import { matchingFindings } from '../../../src/engine/audit/filter.ts';
import { Page } from '../../support/scripted-page.ts';

const findings = new Page()
  .takes({ sku: { type: 'strng' }, error: { description: '' } })
  .call({}, 'x'.repeat(2000))
  .findings();

test.each([
  [' - ', ['schema-invalid', 'output-too-long', 'parameter-undescribed']],
  ['errors', ['schema-invalid']],
  ['Error', ['schema-invalid']],
  ['advice -budget', ['parameter-undescribed']],
  ['/properties/SKU tool', ['schema-invalid']],
  ['output-too-long', ['output-too-long']],
  ['-warning -spec', []],
  ['tool:"Tool" frame:top spec', ['schema-invalid']],
  ['tool:other', []],
])('the filter %j keeps %j', (query, ids) => {
  expect(matchingFindings(findings, query).map(({ rule }) => rule.id)).toEqual(ids);
});
