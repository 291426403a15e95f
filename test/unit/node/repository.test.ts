import { execFileSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { afterAll, expect, test } from 'vitest';
import { Repository } from '../../../src/node/commands/shared/repository.ts';

const root = mkdtempSync(join(tmpdir(), 'repository-'));
afterAll(() => rmSync(root, { recursive: true }));
const CODE = `// Tools\nregisterTool({ name: 'shared' });\n`;
const FILES = {
  'apps/shop/app/(shop)/[id]/tools.tsx': `useTool({\n  name: "cart.add",\n});\n`,
  'apps/shop/src/main.ts': CODE,
  'apps/shop/src/größe 1.ts': CODE,
  'apps/shop/public/tools.js': CODE,
  'apps/shop/index.html': CODE,
  'apps/shop/node_modules/lib/src/main.ts': `name: 'cart.add'`,
  'apps/blog/src/main.ts': CODE,
  'packages/ui/src/form.ts': CODE,
  'apps/shop/form.html': `<input name="cart.add"> { username: 'cart.add' }`,
  '.gitignore': 'node_modules\n',
};
for (const [file, text] of Object.entries(FILES)) {
  mkdirSync(dirname(join(root, file)), { recursive: true });
  writeFileSync(join(root, file), text);
}
execFileSync('git', ['init', '--quiet'], { cwd: root });
const inShop = new Repository('.', join(root, 'apps/shop'));
const locate = (url, repository = inShop, place = { line: 2, column: 14 }) => repository.locate({ url, ...place }).url;

test.each([
  ['turbopack:///[project]/app/(shop)/[id]/tools.tsx', 'apps/shop/app/(shop)/[id]/tools.tsx'],
  ['turbopack:///%5Bproject%5D/apps/shop/app/(shop)/%5Bid%5D/tools.tsx', 'apps/shop/app/(shop)/[id]/tools.tsx'],
  ['webpack://_N_E/./src/main.ts?1a2b', 'apps/shop/src/main.ts'],
  ['webpack://@acme/shop/./src/main.ts', 'apps/shop/src/main.ts'],
  ['webpack:///../../packages/ui/src/form.ts', 'packages/ui/src/form.ts'],
  ['webpack-internal:///(app-pages-browser)/./src/main.ts', 'apps/shop/src/main.ts'],
  ['file:///build/agent/apps/blog/src/main.ts', 'apps/blog/src/main.ts'],
  ['http://localhost:5173/src/main.ts?t=17', 'apps/shop/src/main.ts'],
  ['http://localhost:5173/base/src/gr%C3%B6%C3%9Fe%201.ts', 'apps/shop/src/größe 1.ts'],
  [`http://localhost:5173/@fs${root}/packages/ui/src/form.ts`, 'packages/ui/src/form.ts'],
  ['http://localhost:5173/tools.js', 'apps/shop/public/tools.js'],
  ['http://localhost:5173/', 'apps/shop/index.html'],
  ['webpack://shop/./node_modules/lib/src/main.ts', 'apps/shop/node_modules/lib/src/main.ts'],
  ['webpack://shop/./node_modules/gone/src/main.ts', 'node_modules/gone/src/main.ts'],
  [`file://${root}/node_modules/gone/a.ts`, 'node_modules/gone/a.ts'],
  ['turbopack:///[project]/gone.ts', 'gone.ts'],
  ['http://localhost:5173/assets/tools.js', 'http://localhost:5173/assets/tools.js'],
])('%s is %s', (url, file) => expect(locate(url)).toBe(file));

test('from the root, the config’s folder decides between files of one name, and nothing else does', () => {
  expect(locate('webpack://x/./src/main.ts', new Repository('apps/blog', root))).toBe('apps/blog/src/main.ts');
  expect(locate('http://a.test/src/main.ts', new Repository('.', root))).toBe('http://a.test/src/main.ts');
  expect(locate('http://a.test/src/form.ts', new Repository('.', root))).toBe('packages/ui/src/form.ts');
});

test.each([
  [1, 9000],
  [2, 5],
  [70, 1],
])('a served file is not the repository’s if that has no code at %i:%i', (line, column) => {
  expect(locate('http://a.test/tools.js', inShop, { line, column })).toBe('http://a.test/tools.js');
});

test('a tool is found by its name only if one line gives that name', () => {
  expect(inShop.whereNamed('cart.add')).toEqual({ url: 'apps/shop/app/(shop)/[id]/tools.tsx', line: 2, column: 3 });
  expect([inShop.whereNamed('shared'), inShop.whereNamed('cart')]).toEqual([undefined, undefined]);
});
