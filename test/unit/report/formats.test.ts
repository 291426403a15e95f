import { afterEach, expect, test, vi } from 'vitest';
import { reportJunit } from '../../../src/node/commands/shared/report-junit.ts';
import { reportMarkdown } from '../../../src/engine/report/markdown.ts';
import { reportText } from '../../../src/engine/report/text.ts';
import { paint } from '../../../src/node/commands/shared/terminal.ts';

const PAGE_TEXT = '\x1b[2J\u202e\n# <img src=x> [a](http://x.test) @team `tick` ]]> \ud800';

function reportWith(text, more = {}) {
  const entry = {
    level: 'error',
    failed: true,
    subject: text,
    title: text,
    details: [text],
    place: { url: text, line: 1 },
    fix: text,
  };
  const section = { title: text, notes: [text], entries: [entry], ...more };
  return { title: 'check', sections: [section], passed: false, summary: '1 error' };
}

const plain = (_, text) => text;
const lineCount = (text) => text.split('\n').length;
afterEach(() => {
  vi.unstubAllEnvs();
  delete process.stdout.isTTY;
});

test('page text can steer no terminal and start no line, in any format', () => {
  for (const draw of [(report) => reportText(report, plain), reportMarkdown, reportJunit]) {
    const drawn = draw(reportWith(PAGE_TEXT, { problem: PAGE_TEXT }));
    expect(drawn.replaceAll('\n', '')).not.toMatch(/[\p{Cc}\p{Cf}]/u);
    expect(lineCount(drawn)).toBe(lineCount(draw(reportWith('word', { problem: 'word' }))));
  }
});

test('in Markdown, page text that could be markup is all inside code spans', () => {
  const outside = reportMarkdown(reportWith(PAGE_TEXT)).replace(/(`+).*?(?<!`)\1(?!`)/g, '');
  expect(outside).not.toMatch(/[<>[\]@]|http/);
});

test('in JUnit, page text cannot end its CDATA', () => {
  const outside = reportJunit(reportWith(']]>]]><evil/>')).replace(/<!\[CDATA\[.*?]]>/gs, '');
  expect(outside).not.toContain('<evil');
});

test('JUnit fails only what fails the command, and has a case for a healthy page and for a dead one', () => {
  const report = reportWith('word');
  report.sections[0].entries.push({ level: 'warning', failed: false, subject: 'a', title: 'b' });
  report.sections.push(
    { title: 'healthy', notes: [], entries: [] },
    { title: 'dead', notes: [], entries: [], problem: 'Refused' },
  );
  expect(reportJunit(report)).toContain('<testsuites name="check" tests="4" failures="1" errors="1"');
});

test('colour is for a terminal, unless NO_COLOR is set', () => {
  const isColoured = (isTTY, noColor) => {
    Object.assign(process.stdout, { isTTY });
    vi.stubEnv('TERM', 'xterm');
    vi.stubEnv('NO_COLOR', noColor);
    return paint('red', 'text') !== 'text';
  };
  expect([isColoured(true, ''), isColoured(true, '1'), isColoured(false, '')]).toEqual([true, false, false]);
});

test('page text cannot pass for a command in a GitHub Actions log', () => {
  expect(reportText(reportWith(' ::error::a ##[error]b'), plain)).not.toMatch(/^\s*::|##\[/m);
});
