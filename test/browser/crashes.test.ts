import { expect, test } from 'vitest';
import { attach } from '../../src/node/index.ts';
import { useBrowser } from '../support/browsers.ts';
import { KIT } from '../support/tool-pages.ts';

const tabs = useBrowser();

const WRAPPERS = `
const failed = (words) => ({ ...text(words), isError: true });
const catching = (answer) => (run) => async (input) => { try { return await run(input); } catch (error) { return answer(error); } };
const testing = catching((error) => failed(error instanceof Error ? error.message : 'Failed'));
const printing = catching((error) => ({ error: \`\${error}\` }));
const logging = catching((error) => (console.error(error), failed(error.message)));
const rethrowing = catching((cause) => { throw new Error('Failed: ' + cause.message, { cause }); });
const trim = async ({ name }) => (await 0, name.trim());
const traps = () => Object.getOwnPropertySymbols(Error).length + Object.getOwnPropertySymbols(Error.prototype).length;`;
const TRIM_LINE = 8;

const CRASHES = {
  bare: 'trim',
  tested: 'testing(trim)',
  printed: 'printing(trim)',
  logged: 'logging(trim)',
  rethrown: 'rethrowing(trim)',
};
const REFUSALS = {
  thrown: `() => { throw new TypeError('name is not a function'); }`,
  caught: `testing(() => { throw RangeError('Give a name'); })`,
  offline: `testing(() => fetch('http://127.0.0.1:' + location.port + '/', { mode: 'same-origin', integrity: 'sha256-0' }))`,
  recovered: `async (input) => (await testing(trim)(input), failed('Give a name'))`,
  parsed: `function parse() { try { JSON.parse('<'); } catch (error) { return failed('Bad filter: ' + error); } }`,
  address: `function parse() { try { new URL('<'); } catch (error) { return failed('Bad address: ' + error); } }`,
};

test('a crash is found at its line behind any wrapper, a refusal is none, and Error is left as it was', async () => {
  const tools = Object.entries({ ...CRASHES, ...REFUSALS });
  const script = tabs.site.add(`${WRAPPERS}\n${tools.map(([name, run]) => `offer('${name}', ${run});`).join('\n')}`, {
    path: '/crashes.js',
  });
  const page = await tabs.visit();
  const lens = await attach(page);
  await page.goto(tabs.site.add(`<script>${KIT}</script><script src="${script}"></script>`));
  await Promise.all(tools.map(([name]) => lens.run(name)));

  const found = (await lens.findings()).filter(({ rule }) => rule === 'tool-crashed');
  expect(new Set(found.map(({ subject, severity, source }) => `${subject} ${severity} ${source.line}`))).toEqual(
    new Set(Object.keys(CRASHES).map((name) => `${name} error ${TRIM_LINE}`)),
  );
  expect(await page.evaluate('traps()')).toBe(0);
});

test('a catch that only reads the message gives a note, which a probe proves where it is a crash', async () => {
  const tools = `const reading = catching((error) => failed(error.message));
    offer('hidden', reading(trim));
    offer('chained', (input) => trim(input).catch(({ message }) => failed(message)));
    offer('mimic', reading(() => { debugger; throw new TypeError('name is not a function'); }));
    offer('busy', reading(() => { for (let row = 0; row < 20000; row++) try { row.a.b; } catch {} return missing; }));`;
  const script = tabs.site.add(`${WRAPPERS}\n${tools}`, { path: '/hidden.js' });
  const page = await tabs.visit();
  const lens = await attach(page);
  await page.goto(tabs.site.add(`<script>${KIT}</script><script src="${script}"></script>`));
  const found = async (): Promise<string[]> =>
    (await lens.findings())
      .filter(({ rule }) => rule === 'tool-crashed' || rule === 'call-unsettled')
      .map(({ subject, severity, source }) => `${subject} ${severity === 'info' ? 'note' : source.line}`);
  await lens.run('hidden');
  expect(await found()).toEqual(['hidden note']);
  await lens.probe({ scope: 'write' });
  expect(await found()).toEqual([
    `chained ${TRIM_LINE}`,
    `hidden ${TRIM_LINE}`,
    'busy note',
    'chained note',
    'hidden note',
    'mimic note',
  ]);
  expect(await page.evaluate('debugger; 1')).toBe(1);
});
