import { encodedMap, presortedDecodedMap } from '@jridgewell/trace-mapping';
import { describe, expect, test, vi } from 'vitest';
import { fileAndLine, placeOf, sourceOfStack } from '../../../src/common/stack.ts';
import { surfaceOf } from '../../../src/engine/model/surface.ts';
import { readRecording } from '../../../src/engine/recording/read.ts';
import { writeForSharing } from '../../../src/engine/recording/sharing/share.ts';
import { writeRecording } from '../../../src/engine/recording/write.ts';
import { Session } from '../../../src/engine/session/session.ts';
import { FILE_WAIT_MS, MAP_BYTES } from '../../../src/engine/sources/limits.ts';
import { bundle } from '../../support/compiled.ts';
import { MemoryHost } from '../../support/memory-host.ts';
import { Page } from '../../support/scripted-page.ts';

const SCRIPT = 'https://shop.test/assets/app.js';
const FILES = {
  '../node_modules/hooks/index.js': `register(descriptor);\nif (kind === 'search') flush();`,
  '../vendor/queue.js': 'drain();',
  '../src/users/ann-4711/tools.ts': `mount();\nrun('twice');\nuseTool({ name: 'search' });\nuseTool({ name: 'twice' });\nthrow fault;`,
};
const APP = bundle(FILES, { ignoreList: [1] });
const stackOf = (...texts) => {
  const [top, ...callers] = texts.map((text) => ({ url: SCRIPT, ...APP.at(text) }));
  return { ...top, callers };
};

/** A session on a page that has these scripts. `maps` may give a body as text or as pieces. */
function open(scripts, maps = {}) {
  const host = new MemoryHost();
  const fetched = [];
  let announce;
  host.code = {
    listScripts: async () => Object.keys(scripts),
    readScript: async (_, url) => scripts[url],
    watchScripts: (listener) => (announce = listener),
    async fetchMap(_, url, withCookies) {
      fetched.push([url, withCookies]);
      const body = await maps[url];
      return typeof body === 'string' ? new Blob([body]).stream() : body;
    },
  };
  const session = (host.session = new Session(host));
  const page = new Page(host.log);
  const linkOf = (name, model = session.model) => {
    const place = placeOf(surfaceOf(model).tools.find((tool) => tool.name === name).source);
    return fileAndLine(place) + (place.guess ? ' guess' : '');
  };
  async function link(name, source, more = {}) {
    page.tool({ name }, { source, ...more });
    await session.sources.settled();
    return linkOf(name);
  }
  return { host, session, page, fetched, link, linkOf, announce };
}

const linked = (map) => open({ [SCRIPT]: APP.linkedTo('app.js.map') }, { [`${SCRIPT}.map`]: map });

describe('a link leads to the file as it was written', () => {
  test.each([
    ['an inline map', () => open({ [SCRIPT]: APP.inline })],
    ['a linked map', () => linked(APP.map)],
    ['a byte order mark and a guard line', () => linked(`\uFEFF)]}'\r\n${APP.map}`)],
    ['CRLF and a later comment', () => open({ [SCRIPT]: `${APP.inline}\n//# debugId=1\n`.replaceAll('\n', '\r\n') })],
    ['an index map', () => linked(`{"version":3,"sections":[{"offset":{"line":0,"column":0},"map":${APP.map}}]}`)],
  ])('past a package and the ignore list, with %s', async (_, start) => {
    expect(await start().link('other', stackOf('register(', 'drain(', 'mount('))).toBe('tools.ts:1');
  });

  test('for an error and its cause too', async () => {
    const { page, session } = open({ [SCRIPT]: APP.inline });
    const { line, column } = APP.at('throw');
    const thrown = { name: 'Error', message: 'No', stack: `Error: No\n    at async run (${SCRIPT}:${line}:${column})` };
    page.emit('tool-rejected', { name: 'x', definition: { json: '{}' }, error: { ...thrown, causes: [thrown] } });
    await session.sources.settled();
    const { error } = session.model.rows.at(-1);
    expect([error, ...error.causes].map(({ source }) => fileAndLine(placeOf(source)))).toEqual([
      'tools.ts:5',
      'tools.ts:5',
    ]);
  });

  test('after Clear, in a recording, and in a shared one without the id in its path', async () => {
    const { session, link, linkOf } = open({ [SCRIPT]: APP.inline });
    await link('search', stackOf('register('));
    session.clear();
    const [whole, shared] = await Promise.all([
      writeRecording(session.log.events, { exportedAt: 1 }),
      writeForSharing(session.log, { exportedAt: 1 }),
    ]);
    for (const file of [whole, shared])
      expect(linkOf('search', (await readRecording(file)).log.model)).toBe('tools.ts:3');
    expect(await whole.text()).toContain('ann-4711');
    expect(await shared.text()).not.toContain('ann-4711');
  });

  test('by the map that the page has after a reload', async () => {
    const scripts = { [SCRIPT]: APP.inline };
    const { page, link } = open(scripts);
    expect(await link('a', stackOf('mount('))).toBe('tools.ts:1');
    scripts[SCRIPT] = bundle({ 'renamed.ts': Object.values(FILES).join('\n') }).inline;
    page.load();
    expect(await link('a', stackOf('mount('))).toBe('renamed.ts:4');
  });
});

describe('where a library registers the tool', () => {
  test('its name is found in the app’s code, and is a guess if it stands there twice', async () => {
    const { link } = open({ [SCRIPT]: APP.inline });
    expect(await link('search', stackOf('register('))).toBe('tools.ts:3');
    expect(await link('twice', stackOf('register('))).toBe('tools.ts:4 guess');
    expect(await link('computed', stackOf('register('))).toBe('index.js:1');
  });

  test('a sure definition is better than where the app was mounted, and a guess is not', async () => {
    const { link } = open({ [SCRIPT]: APP.inline });
    expect(await link('search', stackOf('register(', 'mount('))).toBe('tools.ts:3');
    expect(await link('twice', stackOf('register(', 'mount('))).toBe('tools.ts:1');
  });

  test('a tool that was found by listing gets a link, and no second row', async () => {
    const { link, session } = open({ [SCRIPT]: APP.inline });
    expect(await link('search', undefined, { late: true })).toBe('tools.ts:3');
    expect(session.model.rows.filter(({ kind }) => kind === 'registration')).toHaveLength(1);
  });

  test('only the latest copy of a module that Vite has reloaded counts', async () => {
    const url = 'https://shop.test/src/tools.js';
    const { link } = open({ [`${url}?t=9`]: `\n\nuse({ name: "a" })`, [url]: `use({ name: "a" })` });
    expect(await link('a', { url: 'https://shop.test/node_modules/.vite/deps/x.js?v=1', line: 1, column: 1 })).toBe(
      'tools.js:3',
    );
  });

  test('the link follows a hot update that registers nothing, also after Clear', async () => {
    const url = 'https://shop.test/src/tools.js';
    const scripts = { [url]: `use({ name: "a" })\nuse({ name: "late" })` };
    const { link, linkOf, announce, session } = open(scripts);
    await link('a', { url: 'https://shop.test/node_modules/x.js', line: 1, column: 1 });
    await link('late', undefined, { late: true });
    for (const lines of [2, 5]) {
      scripts[`${url}?t=${lines}`] = '\n'.repeat(lines) + scripts[url];
      announce(`${url}?t=${lines}`);
      await session.sources.settled();
      expect([linkOf('a'), linkOf('late')]).toEqual([`tools.js:${lines + 1}`, `tools.js:${lines + 2}`]);
      session.clear();
    }
  });

  test('scripts whose text never comes are waited for together', async () => {
    vi.useFakeTimers({ toFake: ['setTimeout', 'clearTimeout'] });
    const frames = [1, 2, 3].map((index) => [`https://shop.test/frame-${index}`, new Promise(() => {})]);
    const { link, linkOf } = open({
      ...Object.fromEntries(frames),
      'https://shop.test/tools.js': `use({ name: "a" })`,
    });
    void link('a', { url: 'https://shop.test/node_modules/x.js', line: 1, column: 1 });
    await vi.advanceTimersByTimeAsync(FILE_WAIT_MS + 1).finally(vi.useRealTimers);
    expect(linkOf('a')).toBe('tools.js:1');
  });
});

describe('the link falls back to the script that ran', () => {
  const compiled = `app.js:${APP.at('mount(').line}`;

  test.each([
    ['missing', undefined],
    ['the site’s index page', '<!doctype html>'],
    ['cut short', APP.map.slice(0, -9)],
    ['no map', '{"version":3}'],
    ['null', 'null'],
    ['a billion lines long', `{"version":3,"sections":[{"offset":{"line":1e9,"column":0},"map":${APP.map}}]}`],
  ])('if the map is %s', async (_, map) => {
    expect(await linked(map).link('a', stackOf('mount('))).toBe(compiled);
  });

  test('if the map is too large, which is then read no further', async () => {
    const piece = new Uint8Array(MAP_BYTES / 4);
    let pieces = 0;
    const endless = (async function* () {
      for (;;) yield (pieces++, piece);
    })();
    expect(await linked(endless).link('a', stackOf('mount('))).toBe(compiled);
    expect(pieces).toBe(5);
  });

  test('while the map is on its way, and if it never comes', async () => {
    vi.useFakeTimers({ toFake: ['setTimeout', 'clearTimeout'] });
    const { link, linkOf } = linked(new Promise(() => {}));
    const settled = link('a', stackOf('mount('));
    expect(linkOf('a')).toBe(compiled);
    await vi.runAllTimersAsync().finally(vi.useRealTimers);
    expect(await settled).toBe(compiled);
  });
});

test('only a map that one of the page’s scripts names is fetched, once, and from the script’s origin or the page’s', async () => {
  const scripts = {
    [SCRIPT]: APP.linkedTo('app.js.map'),
    'https://cdn.test/a.js': APP.linkedTo('a.map'),
    'https://cdn.test/b.js': APP.linkedTo('https://elsewhere.test/b.map'),
    'https://cdn.test/c.js': APP.linkedTo('file:///c.map'),
    'https://cdn.test/d.js': `${APP.linkedTo('d.map')}more();`,
  };
  const { link, fetched } = open(scripts);
  for (const url of [...Object.keys(scripts), SCRIPT, 'https://shop.test/never-loaded.js'])
    await link('a', { url, line: 1, column: 1 });
  expect(fetched).toEqual([
    [`${SCRIPT}.map`, true],
    ['https://cdn.test/a.map', false],
  ]);
});

test('a stack keeps the frames that are in the page’s files, with their functions', () => {
  const stack = `Error
    at Object.apply (chrome-extension://id/hook.js:1:2)
    at Array.forEach (<anonymous>)
    at add (http://localhost:5173/src/a.ts?t=1:3:4)
    at async http://localhost:5173/:5:6`;
  expect(sourceOfStack(stack)).toEqual({
    url: 'http://localhost:5173/src/a.ts?t=1',
    line: 3,
    column: 4,
    name: 'add',
    callers: [{ url: 'http://localhost:5173/', line: 5, column: 6 }],
  });
});

test('a map that a response header names is followed', async () => {
  const { link, host } = open({ [SCRIPT]: APP.linkedTo('') }, { 'https://shop.test/maps/app.map': APP.map });
  host.code.mapHeaderOf = async () => '/maps/app.map';
  expect(await link('other', stackOf('mount('))).toBe('tools.ts:1');
});

test('a minified function has its name as written', async () => {
  const mappings = [
    [
      [9, 0, 0, 9, 0],
      [12, 0, 0, 20, 1],
      [15, 0, 1, 2],
      [22, 0, 1, 9, 1],
    ],
  ];
  const map = encodedMap(presortedDecodedMap({ version: 3, names: ['loadCart', 'id'], sources: ['api.js'], mappings }));
  const script = 'function e1(e){return e.x}\n//# sourceMappingURL=app.js.map';
  const { link, session } = open({ [SCRIPT]: script }, { [`${SCRIPT}.map`]: JSON.stringify(map) });
  const frame = { url: SCRIPT, line: 1, column: 25 };
  await link('tool', { ...frame, name: 'e1', callers: [{ ...frame, name: 'e' }] });
  const { source } = surfaceOf(session.model).tools[0];
  expect([source.name, source.callers[0].name]).toEqual(['loadCart', 'e']);
});

test('with no map, tools that one line registered each have their own place, or none', async () => {
  const { link, linkOf, page, session } = open({ [SCRIPT]: `register(t);\nuse({name:"dig"});\nuse({name:"sow"});` });
  await link('dig', { url: SCRIPT, line: 1, column: 1 });
  expect([await link('sow', { url: SCRIPT, line: 1, column: 1 }), linkOf('dig')]).toEqual(['app.js:3', 'app.js:2']);
  for (const name of ['made_1', 'made_2']) page.tool({ name }, { source: { url: SCRIPT, line: 1, column: 900 } });
  await session.sources.settled();
  const made = surfaceOf(session.model).tools.filter(({ name }) => name.startsWith('made'));
  expect(made.map(({ source }) => source)).toEqual([undefined, undefined]);
});

test.each([
  ['Turbopack', SCRIPT, `${SCRIPT}?id=tools`],
  ['webpack', 'webpack-internal:///./tools.ts', 'webpack-internal:///./tools.ts'],
])('a link follows each Fast Refresh under %s', async (_, first, updated) => {
  const moved = (lines) => bundle({ '/src/tools.ts': `${'\n'.repeat(lines)}use({ name: 'dig' });` }).inline;
  const scripts = { [first]: moved(0) };
  const { link, linkOf, announce, session } = open(scripts);
  expect(await link('dig', { url: 'https://shop.test/node_modules/hook.js', line: 1, column: 1 })).toBe('tools.ts:1');
  for (const lines of [5, 9]) {
    scripts[updated] = moved(lines);
    announce(updated);
    await session.sources.settled();
    expect(linkOf('dig')).toBe(`tools.ts:${lines + 1}`);
  }
});

test('with no map, a tool that calls a shared helper links to that call', async () => {
  const { link, linkOf } = open({});
  const from = (line) => ({ url: SCRIPT, line: 1, column: 1, callers: [{ url: SCRIPT, line, column: 1 }] });
  await link('dig', from(7));
  expect([await link('sow', from(8)), linkOf('dig')]).toEqual(['app.js:8', 'app.js:7']);
});
