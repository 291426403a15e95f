import { readFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { RULES } from '../../../src/engine/audit/rules.ts';
import { writeForSharing } from '../../../src/engine/recording/sharing/share.ts';
import { audit, Page } from '../../support/scripted-page.ts';
import { ABOUT, open } from '../../support/story.ts';
import { CALL_EXAMPLES } from './examples/calls.ts';
import { CLARITY_EXAMPLES } from './examples/clarity.ts';
import { DESCRIPTION_EXAMPLES } from './examples/descriptions.ts';
import { HINT_EXAMPLES } from './examples/hints.ts';
import { ORIGIN_TRIAL_EXAMPLES } from './examples/origin-trial.ts';
import { REGISTRATION_EXAMPLES } from './examples/registrations.ts';
import { PAGE_CHANGE_EXAMPLES } from './examples/page-changes.ts';
import { REQUEST_EXAMPLES } from './examples/requests.ts';
import { RESOURCE_EXAMPLES } from './examples/resources.ts';
import { SCHEMA_EXAMPLES } from './examples/schemas.ts';

/** For each rule, pages that raise it, by what the evidence must say, and pages that must not, by why. */
const EXAMPLES = {
  ...ORIGIN_TRIAL_EXAMPLES,
  ...REGISTRATION_EXAMPLES,
  ...SCHEMA_EXAMPLES,
  ...DESCRIPTION_EXAMPLES,
  ...CLARITY_EXAMPLES,
  ...HINT_EXAMPLES,
  ...CALL_EXAMPLES,
  ...REQUEST_EXAMPLES,
  ...PAGE_CHANGE_EXAMPLES,
  ...RESOURCE_EXAMPLES,
};

function evidenceFor(id, write) {
  const page = new Page();
  write(page);
  const found = page.findings().filter(({ rule }) => rule.id === id);
  return found.flatMap(({ rule, occurrences }) =>
    occurrences.map(({ text, pointer, fix }) => `${rule.severity}: ${text} ${pointer} ${fix}`),
  );
}

describe.each(RULES)('$id', ({ id }) => {
  const { fails, passes } = EXAMPLES[id];
  test.each(Object.entries(fails))('says %s', (pattern, write) => {
    expect(evidenceFor(id, write).join('\n')).toMatch(new RegExp(pattern));
  });
  test('finds the same in an export for sharing', async () => {
    const counts = (findings) => findings.map(({ rule, count }) => [rule.id, count]);
    for (const [name, write] of Object.entries({ ...fails, ...passes })) {
      const page = new Page();
      write(page);
      const { log } = await open(await writeForSharing(page.log, ABOUT));
      expect(counts(audit(log)), name).toEqual(counts(page.findings()));
    }
  });
  test.each(Object.entries(passes))('passes: %s', (_, write) => {
    expect(evidenceFor(id, write)).toEqual([]);
  });
});

test('what the runtime does to many tools is one finding, which names each of them', () => {
  const page = new Page().runtime(['idempotentHint']);
  for (const name of ['add', 'edit', 'move']) page.tool({ name, annotations: { idempotentHint: true } });
  const [{ subject, count, culprits, occurrences }, ...others] = page.findings();
  expect([subject.name, count, culprits.length, others]).toEqual(['3 tools', 3, 3, []]);
  expect(occurrences[1].text).toBe('edit: getTools() lists it without idempotentHint.');
  page.remove('add').remove('move');
  expect(page.findings().map((finding) => finding.subject.name)).toEqual(['edit']);
});

test('a frame that may have no tools is one finding, and each badly formed name its own', () => {
  const page = new Page();
  const errors = { a: 'NotAllowedError', b: 'NotAllowedError', 'c c': 'InvalidStateError', 'd d': 'InvalidStateError' };
  for (const [name, error] of Object.entries(errors)) {
    page.emit('tool-rejected', { name, definition: { json: '{}' }, error: { name: error, message: 'No' } });
  }
  expect(page.findings().map(({ subject }) => subject.name)).toEqual(['2 tools', 'c c', 'd d']);
});

test('a broken keyword is reported once, not again by the rules that would use it', () => {
  const page = new Page().takes({ sku: { type: 'strng', enum: ['a'], default: 'a' } }).call({ sku: 1 }, 'Done');
  expect(page.findings().map(({ rule }) => rule.id)).toEqual(['schema-invalid']);
});

test('the docs have a row for each rule, in order, with its severity and basis', () => {
  const docs = readFileSync(new URL('../../../docs/audit.md', import.meta.url), 'utf8');
  const rows = [...docs.matchAll(/^\| `([\w-]+)` +\| (\w+) +\| (\w+) +\| \S/gm)].map((row) => row.slice(1));
  expect(rows).toEqual(RULES.map(({ id, severity, basis }) => [id, severity, basis]));
});
