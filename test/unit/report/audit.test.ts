import { expect, test } from 'vitest';
import { findingItem } from '../../../src/engine/report/items.ts';
import { auditMarkdown } from '../../../src/engine/report/markdown.ts';
import { snapshot } from '../../../src/page/hook/snapshot.ts';
import { Page } from '../../support/scripted-page.ts';

const CONTEXT = { url: 'https://shop.test/cart?session=1', runtimes: ['native'], mutedRules: [], filter: '' };

test('the report gives each finding with its evidence and fix, and no query string', () => {
  const page = new Page().tool().call({}, 'x'.repeat(2000)).call({}, 'x'.repeat(2000));
  expect(auditMarkdown(page.findings().map(findingItem), { ...CONTEXT, mutedRules: ['echo'] })).toMatchInlineSnapshot(`
    "# WebMCP audit

    - Page: \`https://shop.test/cart\`
    - Runtime: \`native\`
    - Muted rules: \`echo\`
    - 1 warning

    ## Findings

    - **warning** \`tool\`: A result is over budget (2 times) (\`output-too-long\`)
      - A long result fills the agent’s context, and agents cut it where they please.
      - \`The result has 2,000 characters, and the budget is 1,500.\`
      - At \`https://shop.test/tools.js:7:3\`
      - **Fix:** Return only what the next step needs. Page long lists, and leave detail to a second tool.
    "
  `);
});

test('the characters that a fix lists stay plain text', () => {
  const report = auditMarkdown(new Page().tool({ name: 'bad name!' }).findings().map(findingItem), CONTEXT);
  expect(report).toContain('**Fix:** Use 1 to 128 ASCII letters, digits, "\\_", "." or "-".');
});

test('a finding that a call raised gives that call’s input', () => {
  const findings = new Page().tool().call({ page: 2 }, 'x'.repeat(2000)).findings();
  expect(auditMarkdown(findings.map(findingItem), CONTEXT)).toContain('  - `Input: {"page":2}`');
});

test('an empty report says so', () => {
  expect(auditMarkdown([], CONTEXT)).toContain('- No findings\n');
});

test.each(['![x](https://evil.test/x)', '`<img src=evil>`', 'a\n\n# evil', '``` @evil ``', '\u202Eevil'])(
  'page text %j stays inside a code span',
  (words) => {
    const error = { name: words, message: words };
    const page = new Page()
      .tool({ name: words })
      .emit('tool-rejected', { name: words, definition: snapshot({}), error })
      // A recording can say anything here.
      .emit('finding-kept', { rule: 'error-hidden', kind: 'tool', name: words, times: 1, fix: '![x](//evil)' });
    const report = auditMarkdown(page.findings().map(findingItem), {
      url: words,
      runtimes: [words],
      mutedRules: [],
      filter: words,
    });
    expect(report).toContain('evil');
    expect(report).not.toContain('\u202E');
    expect(report.replace(/(?<!`)(`+)(?!`).*?(?<!`)\1(?!`)/g, '')).not.toMatch(/evil|`/);
  },
);
