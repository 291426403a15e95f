import { execFile } from 'node:child_process';
import { cpSync, existsSync, readdirSync, readFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { promisify } from 'node:util';
import { expect, test } from 'vitest';
import { files } from '../../package.json';
import { useCommand } from '../support/command.ts';

const command = useCommand();

const LIBRARY = ['anyId', 'anyTime', 'attach', 'changed', 'exactNumber', 'testSteps', 'wordAfter'];
const RELEASED = {
  browser: ['launchBrowser'],
  'demo-server': ['serveDemo'],
  devtools: expect.arrayContaining(['openPanel', 'setTheme']),
  screenshot: ['saveScreenshot'],
};

const node = (...args) => promisify(execFile)(process.execPath, args);

test('the library and the launcher’s documented functions can be imported, and no other file', async () => {
  expect(readdirSync('lib/launcher')).toContain('cli.js');
  const paths = ['webmcp-lens', ...Object.keys(RELEASED).map((name) => `webmcp-lens/lib/launcher/${name}.js`)];
  const script = `console.log(JSON.stringify((await Promise.all(${JSON.stringify(paths)}.map((path) => import(path)))).map(Object.keys)))`;
  const { stdout } = await node('--input-type=module', '--eval', script);
  expect(JSON.parse(stdout)).toEqual([LIBRARY, ...Object.values(RELEASED)]);
  const other = node('--input-type=module', '--eval', `import 'webmcp-lens/lib/launcher/cli.js'`);
  await expect(other).rejects.toThrow('ERR_PACKAGE_PATH_NOT_EXPORTED');
});

test('the type declarations compile with no development package installed', async () => {
  for (const path of ['package.json', 'lib/types']) {
    cpSync(path, join(command.folder, 'node_modules/webmcp-lens', path), { recursive: true });
  }
  cpSync('node_modules/valibot', join(command.folder, 'node_modules/valibot'), { recursive: true });
  command.write(
    'use.mts',
    `import { attach, type Call, type Config } from 'webmcp-lens';
    const config: Config = { rules: { echo: 'off' } };
    // @ts-expect-error
    config.failOn = 'loud';
    const call: Call = await (await attach({ createCDPSession: async () => ({}) })).run('cart.add');
    // @ts-expect-error
    await attach(call);`,
  );
  const compilerOptions = { strict: true, noEmit: true, module: 'nodenext', types: [] };
  command.write('tsconfig.json', JSON.stringify({ compilerOptions }));
  const checked = await node(resolve('node_modules/typescript/bin/tsc'), '--project', command.folder).catch(
    (error) => error,
  );
  expect(checked).toEqual({ stdout: '', stderr: '' });
});

test.each([
  ['dist', ['preact', 'webextension-polyfill', '@codemirror/view', '@jridgewell/trace-mapping', 'json-schema-library']],
  ['lib', ['commander', '@modelcontextprotocol/server', 'json-schema-library']],
  ['lib/demo', ['preact', '@mcp-b/global']],
])('%s has the licences of what it bundles', (folder, packages) => {
  const notices = readFileSync(join(folder, 'THIRD-PARTY-NOTICES.md'), 'utf8');
  for (const name of packages) expect(notices).toMatch(new RegExp(`^## ${name} - .*\\n+(?!##).`, 'm'));
});

test('the package holds every file that its README links to', () => {
  const links = [...readFileSync('README.md', 'utf8').matchAll(/(?:\]\(|src(?:set)?=")(?!\w+:)([^#)"]+)/g)];
  const isPacked = (path) => existsSync(path) && ['LICENSE', ...files].includes(path.split('/')[0]);
  expect(links.length).toBeGreaterThan(0);
  expect(links.map(([, path]) => path).filter((path) => !isPacked(path))).toEqual([]);
});
