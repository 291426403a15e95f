import { afterEach, expect, test, vi } from 'vitest';
import { reportAnnotations } from '../../../src/node/commands/shared/report-github.ts';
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

test('nor in any other format, where the only commands are our annotations', () => {
  const report = reportWith(' ::error::a\n::warning::b ##[error]c ##vso[task.complete]', { problem: '::error::d' });
  for (const draw of [reportMarkdown, reportJunit]) expect(draw(report)).not.toMatch(/^\s*::|##\w*\[/m);
  const annotations = reportAnnotations(report).join('\n');
  expect(annotations.split('\n').map((line) => line.split(' ')[0])).toEqual(['::error', '::error']);
  expect(annotations).not.toMatch(/##\w*\[/);
});

test('an annotation has its file and line, is given once for all pages, and errors come first', () => {
  const place = { url: 'app/a,b.tsx', line: 3, column: 5 };
  const shared = { level: 'error', failed: true, subject: 'pay', code: 'echo', title: '100%0A', fix: 'Stop', place };
  const served = { level: 'note', subject: 'x,line=9', title: 'Long', place: { url: 'http://a.test/b.js', line: 1 } };
  const steps = [
    { level: 'ok', subject: 'Step 1', title: 'Same' },
    { level: 'skipped', failed: true, subject: 'Step 2', title: 'Not run', tool: 'pay' },
  ];
  const sections = [
    { title: '/a', entries: [served, shared] },
    { title: '/b', entries: [shared, ...steps] },
  ];
  expect(reportAnnotations({ sections }, { whereNamed: (name) => ({ url: `${name}.ts`, line: 2 }) })).toEqual([
    '::error file=app/a%2Cb.tsx,line=3,col=5,title=pay%3A echo::100%250A%0AFix: Stop%0AIn /a, /b',
    '::error file=pay.ts,line=2,title=Step 2::Not run%0AIn /b',
    '::notice title=x%2Cline=9::Long%0AAt http://a.test/b.js:1%0AIn /a',
  ]);
});

test('every JUnit case has a class and a name of its own', () => {
  const report = reportWith('word');
  const [section] = report.sections;
  section.entries.push(section.entries[0], { ...section.entries[0], subject: 'word (2)' });
  report.sections.push(section);
  expect(new Set(reportJunit(report).match(/<testcase [^>]*>/g)).size).toBe(6);
});
