import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { createServer as createSecureServer } from 'node:https';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { writeForSharing } from '../../src/engine/recording/sharing/share.ts';
import { writeRecording } from '../../src/engine/recording/write.ts';
import { FULL_BROWSER, useCommand } from '../support/command.ts';
import { ABOUT, Story } from '../support/story.ts';
import { toolPage } from '../support/tool-pages.ts';

const command = useCommand();
const blank = (name, options = '') => `offer('${name}', () => 1, { description: ' ' }, ${options})`;
const PAGES = {
  '/login': toolPage(blank('of-login')) + '<input type="password">',
  '/first': toolPage(`window.route = new AbortController(); ${blank('of-first', '{ signal: route.signal }')};
    offer('twice', () => 1); offer('twice', () => 1).catch(() => {}); alert('Hello')`),
  '/second': toolPage(`setTimeout(() => offer('late', () => { throw new Error('No'); }), 300)`),
  '/probed':
    toolPage(`const inputSchema = { type: 'object', properties: { word: { type: 'string' } } };
    offer('shout', ({ word }) => word.toUpperCase(), { inputSchema, annotations: { readOnlyHint: true } });
    offer('erase', () => 1)`) + '<script src="/admin"></script>',
  '/start': toolPage(`offer('search', () => 1)`),
  '/gate': `${toolPage(`offer('search', () => 1)`)}<form action="/login"><input><input type="password"></form>`,
  '/settings': `${toolPage(`offer('rename', () => 1)`)}<input type="password"><form hidden action="/login"><input></form>`,
  '/lists': toolPage(`offer('listed', () => 1); setInterval(() => context().getTools())`),
  // Of these three, only the script is worth waiting for.
  '/slow': `${toolPage(`offer('quick', () => 1); new SharedWorker('/worker.js'); onbeforeunload = () => { for (;;); }`)}
    <script async src="/slow.js"></script><iframe src="/leaves"></iframe>`,
  '/leaves': `<script async src="/never.js"></script><script>setTimeout(() => (location = '/password'), 100)</script>`,
};
const server = createServer(({ url: address, headers }, response) => {
  const [url] = address.split('?');
  const isSignedIn = headers.cookie === 'user=1';
  if (url === '/login') response.setHeader('set-cookie', 'user=1; HttpOnly');
  else if (url === '/admin') return void response.writeHead(403).end('No');
  else if (url === '/expired') return void response.writeHead(302, { location: '/password' }).end();
  else if (url === '/never.js') return;
  // Longer than a page that only polls is waited for.
  else if (url === '/slow.js') return void setTimeout(() => response.end(blank('slow')), 6000);
  else if (!isSignedIn && PAGES[url]) return void response.writeHead(302, { location: '/password' }).end();
  response.setHeader('content-type', 'text/html').end(PAGES[url] ?? '<input type="password">');
});
let site: string;
beforeAll(async () => {
  await once(server.listen(0, '127.0.0.1'), 'listening');
  site = `http://127.0.0.1:${server.address().port}`;
});
afterAll(() => server.close().closeAllConnections());

async function record(name, story) {
  command.write(name, await (await writeRecording(story.log.events, ABOUT)).text());
}

test('pages behind a login are audited each by itself, beside a recording, and the profile keeps the login', async () => {
  await record('saved.jsonl', new Story().open().tool('of-recording', { description: '' }));
  command.write(
    'setup.mjs',
    `export default ({ page, url }) => (console.log('Hi'), process.stdout.write('Ho'), page.goto(new URL('/login', url).href))`,
  );
  command.write(
    'use.mjs',
    `export default ({ page, lens, url }) => url.endsWith('first') ? page.evaluate('route.abort()') : lens.run('late')`,
  );
  const flags = ['--setup', 'setup.mjs', '--exercise', 'use.mjs', '--profile', 'kept', '--format', 'json'];
  const { code, stdout, stderr } = await command.run(
    ['check', `${site}/first`, 'saved.jsonl', `${site}/second`, ...flags, '--save', 'run.jsonl'],
    FULL_BROWSER,
  );
  const report = JSON.parse(stdout);
  const placed = (items, describe) => items.map((item) => `${item.target.replace(site, '')} ${describe(item)}`).sort();
  expect(placed(report.tools, ({ name }) => name)).toEqual([
    '/first of-first',
    '/first twice',
    '/second late',
    'saved.jsonl of-recording',
  ]);
  expect(
    placed(
      report.findings.filter(({ severity }) => severity !== 'info'),
      ({ rule, subject }) => `${rule} ${subject}`,
    ),
  ).toEqual([
    '/first description-missing of-first',
    '/first registration-rejected twice',
    '/second error-hidden late',
    'saved.jsonl description-missing of-recording',
  ]);
  expect({ code, version: report.version, passed: report.passed }).toEqual({ code: 1, version: 1, passed: false });
  expect(stderr).toMatch(/Hi\nHo[^]*\[2\/2\]/);

  const saved = JSON.parse((await command.run(['check', 'run.jsonl', '--format', 'json'])).stdout);
  const ofPages = report.findings.filter(({ target }) => target !== 'saved.jsonl');
  const named = (findings) => findings.map(({ rule, subject }) => `${rule} ${subject}`).sort();
  expect(named(saved.findings), 'what --save kept').toEqual(named(ofPages));

  const again = await command.run(['check', `${site}/probed`, '--profile', 'kept', '--probe', 'read'], FULL_BROWSER);
  const probed =
    /2 tools, 0 resources\n.*\/admin answered with HTTP 403\.\n {2}Probed 1 tool[^]*erase: not probed[^]*Cannot read properties of undefined/;
  expect(again.stdout).toMatch(probed);
});

test('a login page, an HTTP error and a dead server are each explained, and none stops the next', async () => {
  const closed = createServer();
  await once(closed.listen(0, '127.0.0.1'), 'listening');
  const dead = `127.0.0.1:${closed.address().port}`;
  await once(closed.close(), 'close');
  const { code, stdout, stderr } = await command.run(['check', dead, `${site}/admin`, `${site}/first`]);
  expect(code).toBe(2);
  expect(stderr.match(/^webmcp-lens: .*/gm)).toEqual([
    expect.stringContaining(`Could not open http://${dead}/ (net::ERR_CONNECTION_REFUSED)`),
    expect.stringMatching(/admin answered with HTTP 403 Forbidden.*--setup/),
  ]);
  expect(stdout).toMatch(/redirected to \S+\/password[^]*No tools and no resources\s+This is a login page/);
  expect(readdirSync(command.folder)).toEqual([]);
});

test('on a self-signed dev server, a sign-in page does not replace an entry, and a page that has moved does', async () => {
  const options = 'req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=dev -keyout key -out cert';
  execFileSync('openssl', options.split(' '), { cwd: command.folder, stdio: 'ignore' });
  const [key, cert] = ['key', 'cert'].map((name) => readFileSync(join(command.folder, name)));
  const moves = { '/expired': [302, '/welcome'], '/linked': [302, '/auth?next=/linked'], '/moved': [308, '/settings'] };
  const secure = createSecureServer({ key, cert }, ({ url }, response) => {
    if (moves[url]) return void response.writeHead(moves[url][0], { location: moves[url][1] }).end();
    const field = url.startsWith('/auth') ? '<input type="email">' : '<input type="password">';
    const form = url === '/welcome' ? `<div><template shadowrootmode="open">${field}</template></div>` : field;
    response.setHeader('content-type', 'text/html').end(toolPage(`offer('search', () => 1)`) + form);
  });
  await once(secure.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => secure.close().closeAllConnections());
  const paths = ['/expired', '/gated', '/linked', '/moved'];
  const pages = paths.map((page) => ({ page, tools: page === '/moved' ? [] : [{ name: 'orders' }], resources: [] }));
  command.write('surface.json', JSON.stringify({ format: 'webmcp-lens-baseline', version: 1, pages }));

  const urls = paths.map((path) => `https://localhost:${secure.address().port}${path}`);
  const flags = ['--baseline', 'surface.json', '--update', '--fail-on', 'never', '--format', 'json'];
  const { code, stdout } = await command.run(['check', ...urls, ...flags]);
  const failures = JSON.parse(stdout).targets.map((target) => target.failures.map(({ kind }) => kind));
  expect([code, failures]).toEqual([1, [['sign-in'], ['sign-in'], ['sign-in'], []]]);
  const written = JSON.parse(readFileSync(join(command.folder, 'surface.json'), 'utf8')).pages;
  expect(written.map(({ tools }) => tools[0].name)).toEqual(['orders', 'orders', 'orders', 'search']);
});

test('a session that has expired fails and keeps its entry, and a page of settings does not', async () => {
  command.write('setup.mjs', `export default ({ page, url }) => page.goto(new URL('/login', url).href)`);
  command.write(
    'use.mjs',
    `export default ({ page, url }) => url.endsWith('=') || page.goto(new URL(url.split('=')[1], url).href)`,
  );
  const paths = ['/start?then=/expired', '/gate?then=', '/start?then=/settings'];
  const flags = ['--setup', 'setup.mjs', '--exercise', 'use.mjs', '--baseline', 'surface.json', '--update'];
  const { code, stdout } = await command.run([
    'check',
    ...paths.map((path) => site + path),
    ...flags,
    '--format',
    'json',
  ]);
  const failures = JSON.parse(stdout).targets.map((target) => target.failures.map(({ kind }) => kind));
  expect([code, failures]).toEqual([1, [['sign-in'], ['sign-in'], []]]);
  const written = JSON.parse(readFileSync(join(command.folder, 'surface.json'), 'utf8')).pages;
  expect(written.map(({ page }) => page)).toEqual([paths[2]]);
});

/** Serves `routes`, each a page's markup or a handler, and answers any other path with 404. */
async function serve(routes) {
  const own = createServer((request, response) => {
    const route = routes[request.url];
    if (typeof route === 'function') return route(request, response);
    response.writeHead(route ? 200 : 404, { 'content-type': 'text/html' }).end(route);
  });
  await once(own.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => own.close().closeAllConnections());
  return `http://127.0.0.1:${own.address().port}`;
}

const SEARCH = toolPage(`offer('search', () => 1)`);

test('a page does not pass without a script or frame that it needs, and does without an optional one', async () => {
  const other = await serve({});
  const insert = (src, handler) =>
    `<script>document.head.append(Object.assign(document.createElement('script'), { src: '${src}', onerror: ${handler} }))</script>`;
  const origin = await serve({
    '/broken': `${SEARCH}<script async src="/tools.js"></script><script src="/fallback.js"></script>`,
    '/fallback.js': '<!doctype html>',
    '/bundled': `${SEARCH}${insert('/chunk.js', '() => console.error(new Error("No chunk"))')}
      <script type="module">import '${other}/polyfill.js'</script><iframe src="/cart"></iframe>`,
    '/healthy': `${SEARCH}<script src="${other}/ads.js"></script>${insert('/visits.js', '() => {}')}
      <script>import('/extra.js').catch(() => {})</script>`,
  });
  const urls = ['/broken', '/bundled', '/healthy'].map((path) => origin + path);
  const { code, stdout } = await command.run(['check', ...urls, '--format', 'json']);
  const { targets } = JSON.parse(stdout);
  const named = (text = '') => [...text.matchAll(/\/([\w.]+) (?:answered|did not)/g)].map(([, name]) => name).sort();
  expect([code, targets.map(({ problem }) => named(problem))]).toEqual([
    2,
    [['fallback.js', 'tools.js'], ['cart', 'chunk.js', 'polyfill.js'], []],
  ]);
  expect(named(targets[2].notes.join(' '))).toEqual(['ads.js', 'extra.js', 'visits.js']);
});

test('a login form at the target’s own address fails, and so does a login that a probe loses', async () => {
  const login = `${SEARCH}<form><input name="user"><input name="password" type="password"></form>`;
  const behindLogin = (html) => (request, response) =>
    response.setHeader('content-type', 'text/html').end(request.headers.cookie === 'user=1' ? html : login);
  const origin = await serve({
    '/locked': login,
    '/settings': behindLogin(`${SEARCH}<form><input name="email"><input name="password" type="password"></form>`),
    '/leaky': behindLogin(toolPage(`offer('leave', () => (document.cookie = 'user='))`)),
  });
  command.write(
    'setup.mjs',
    `export default ({ page }) => page.browser().setCookie({ name: 'user', value: '1', domain: '127.0.0.1' })`,
  );
  const urls = ['/locked', '/settings', '/leaky'].map((path) => origin + path);
  const flags = ['--setup', 'setup.mjs', '--probe', 'write', '--baseline', 'surface.json', '--update'];
  const { code, stdout } = await command.run(['check', ...urls, ...flags, '--format', 'json']);
  expect([code, JSON.parse(stdout).targets.map(({ failures }) => failures[0]?.detail)]).toEqual([
    1,
    [expect.stringContaining('It shows a login form'), undefined, expect.stringContaining('The login was lost')],
  ]);
  const written = JSON.parse(readFileSync(join(command.folder, 'surface.json'), 'utf8')).pages;
  expect(written.map(({ page }) => page)).toEqual(['/settings']);
});

test('with no login to lose, a page that offers its login form as a tool is checked as it is', async () => {
  const form = (attributes) =>
    `${SEARCH}<form ${attributes}><input name="user"><input name="pw" type="password"></form>`;
  const origin = await serve({ '/offered': form('toolname="sign_in" tooldescription="Sign in."'), '/plain': form('') });
  const { stdout } = await command.run(['check', `${origin}/offered`, `${origin}/plain`, '--format', 'json']);
  expect(JSON.parse(stdout).targets.map(({ failures }) => failures[0]?.kind)).toEqual([undefined, 'sign-in']);
});

test('a recording that was exported for sharing is refused for a baseline', async () => {
  const { log } = new Story().open().tool('search');
  command.write('shared.jsonl', await (await writeForSharing(log, ABOUT)).text());
  const { code, stderr } = await command.run(['check', 'shared.jsonl', '--baseline', 'surface.json', '--update']);
  expect([code, stderr]).toEqual([2, expect.stringContaining('exported for sharing')]);
  expect(readdirSync(command.folder)).toEqual(['shared.jsonl']);
});

test('a crash is laid to its own target, and the next is signed in again and waited for while a script loads', async () => {
  command.write(
    'setup.mjs',
    `export default async ({ page, url }) => {
      console.log('Signing in');
      await page.setRequestInterception(true);
      page.on('request', (one) => one.url().startsWith('http://127.') ? one.continue() : one.abort('namenotresolved'));
      await page.goto(new URL('/login', url).href);
    }`,
  );
  command.write(
    'crash.mjs',
    `export default async ({ page, lens, url }) => {
      if (!url.endsWith('first')) return;
      const crashed = new Promise((resolve) => page.once('error', resolve));
      (await page.createCDPSession()).send('Page.crash').catch(() => {});
      await crashed;
    }`,
  );
  const flags = ['--setup', 'setup.mjs', '--exercise', 'crash.mjs'];
  const { code, stdout, stderr } = await command.run([
    'check',
    `${site}/first`,
    `${site}/slow`,
    'flow.invalid',
    ...flags,
  ]);
  expect(code).toBe(2);
  expect(stderr.match(/Signing in/g), 'a loop on leaving needs no third browser').toHaveLength(2);
  expect(stderr.match(/^webmcp-lens: .*/gm)).toEqual([
    `webmcp-lens: ${site}/first: The page crashed.`,
    expect.stringMatching(/ERR_NAME_NOT_RESOLVED.*There is no file flow\.invalid either/),
  ]);
  expect(stdout).toMatch(
    /slow\n {2}2 tools, 0 resources\n\n[^]*✖ 2 targets could not be checked in full\. 1 error.* in what was checked/,
  );
});

test('the browser outlives a page that asks for its tools as it is left, and its death is named', async () => {
  command.write(
    'setup.mjs',
    `export default async ({ page, url }) => {
      await page.goto(new URL('/login', url).href);
      for (let visit = 0; visit < 8; visit++) {
        await page.goto(url);
        await page.goto('about:blank');
      }
      await page.goto(url);
      console.log('Survived');
      const goto = page.goto.bind(page);
      page.goto = (next) => (next === url && page.browser().process().kill('SIGKILL'), goto(next));
    }`,
  );
  const { code, stderr } = await command.run(['check', `${site}/lists`, '--setup', 'setup.mjs'], FULL_BROWSER);
  expect(code).toBe(2);
  expect(stderr).toMatch(/Survived\n(.*…\n)*webmcp-lens: The browser was closed, or crashed\.\n$/);
});

const UNCAUGHT = 'webmcp-lens: Nothing caught this error: Late. Look for a missing await in setup.mjs.\n';
test.each([
  ['SIGINT', '', 130, ''],
  ['SIGTERM', '', 143, ''],
  [
    'a --setup that throws',
    `throw new Error('Wrong\\npassword')`,
    2,
    'webmcp-lens: --setup setup.mjs threw: Wrong password\n',
  ],
  ['a rejection that --setup does not await', `Promise.reject(new Error('Late.'))`, 2, UNCAUGHT],
  ['a timer of --setup that throws', `setTimeout(() => { throw new Error('Late'); })`, 2, UNCAUGHT],
])('%s leaves no browser and no profile', async (ending, mistake, code, complaint) => {
  const isSignal = ending.startsWith('SIG');
  command.write(
    'setup.mjs',
    `import { writeFileSync } from 'node:fs';
    export default async ({ page }) => {
      writeFileSync('pid', String(page.browser().process().pid));
      ${mistake};
      await page.waitForSelector('never');
    }`,
  );
  const running = command.run(['check', site, '--setup', 'setup.mjs'], FULL_BROWSER);
  const file = join(command.folder, 'pid');
  await expect.poll(() => existsSync(file) && readFileSync(file, 'utf8')).toBeTruthy();
  if (isSignal) running.child.kill(ending);
  const { stderr, ...ended } = await running;
  // A slow machine also gets lines of progress.
  expect({ ...ended, stderr: stderr.replace(/.*…\n/g, '') }).toEqual({ code, stdout: '', stderr: complaint });
  expect(() => process.kill(Number(readFileSync(file, 'utf8')), 0)).toThrow('ESRCH');
  expect(readdirSync(command.folder).sort()).toEqual(['pid', 'setup.mjs']);
});

test('recordings need no browser, and a long report comes whole and uncoloured through a pipe', async () => {
  const story = new Story().open();
  for (let index = 0; index < 600; index++) story.tool(`tool-${index}`, { description: '' });
  await record('many.jsonl', story);
  await record('none.jsonl', new Story().open());
  const text = readFileSync(join(command.folder, 'many.jsonl'), 'utf8');
  command.write('windows.jsonl', `\ufeff${text.replaceAll('\n', '\r\n\r\n')}`);
  command.write('cut.jsonl', text.slice(0, 2000));
  const check = (...args) => command.run(['check', ...args], { CHROME_PATH: 'missing', FORCE_COLOR: '1' });
  const [whole, windows, lenient, empty, cut] = await Promise.all([
    check('many.jsonl'),
    check('windows.jsonl'),
    check('many.jsonl', '--fail-on', 'never'),
    check('none.jsonl'),
    check('cut.jsonl'),
  ]);
  expect(whole.stdout.length).toBeGreaterThan(2 ** 16);
  expect(whole.stdout).toMatch(/\n✖ 600 errors.*\n$/);
  expect(whole.stdout).not.toContain('\x1b');
  expect(windows.stdout).toBe(whole.stdout.replace('many', 'windows'));
  expect([whole, lenient, empty, cut].map(({ code }) => code)).toEqual([1, 0, 1, 2]);
  expect(cut).toMatchObject({
    stdout: expect.stringContaining('tool-0'),
    stderr: expect.stringContaining('truncated'),
  });
});

test('a mistake gets exit 2 and one line', async () => {
  command.write('page.har', '{"log":{}}');
  command.write('named.mjs', 'export const signIn = () => {}');
  command.write('odd.mjs', 'throw { code: 7 }');
  const cases = [
    [['check', 'gone.jsonl'], 2, 'Could not read gone.jsonl: There is no such file'],
    [['check', 'page.har'], 2, 'looks like a HAR file'],
    [['check', '--format', 'json'], 2, 'Give a URL or a recording'],
    [['check', site, '--fail-on', 'note'], 2, 'error, warning, never'],
    [['check', site, '--setup', 'named.mjs'], 2, 'Its default export must be a function'],
    [['check', site, '--setup', 'odd.mjs'], 2, 'odd.mjs: { code: 7 }'],
    [['check', site], 2, 'CHROME_PATH is "missing"'],
    [['check'], 2, 'Give a URL or a recording'],
    [['check', site, '--screenshot', 'a.png'], 2, `Unknown option '--screenshot'`],
  ] as const;
  const results = await Promise.all(cases.map(([args]) => command.run([...args], { CHROME_PATH: 'missing' })));
  expect(results).toEqual(cases.map(([, code, part]) => ({ code, stdout: '', stderr: expect.stringContaining(part) })));
  for (const { stderr } of results) expect(stderr).toMatch(/^webmcp-lens: .*\n$/);
});
