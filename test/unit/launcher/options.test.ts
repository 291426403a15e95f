import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { LauncherError } from '../../../src/node/launcher/errors.ts';
import { hasDisplay, parseOptions } from '../../../src/node/launcher/options.ts';

const parse = (...args: string[]) => parseOptions(args, true);

describe('the URL', () => {
  test.each([
    ['localhost:3000', 'http://localhost:3000/'],
    ['localhost', 'http://localhost/'],
    ['localhost:3000/shop?q=a:b#top', 'http://localhost:3000/shop?q=a:b#top'],
    [' localhost:3000\r\n', 'http://localhost:3000/'],
    ['shop.localhost', 'http://shop.localhost/'],
    ['192.168.1.20', 'http://192.168.1.20/'],
    ['[::1]:5173', 'http://[::1]:5173/'],
    ['example.com/index.html', 'https://example.com/index.html'],
    ['example.com', 'https://example.com/'],
    ['example.com:443', 'https://example.com/'],
    ['example.com:80', 'http://example.com/'],
    ['example.com:8080', 'http://example.com:8080/'],
    ['HTTP://Example.com', 'http://example.com/'],
    ['https://localhost:3000', 'https://localhost:3000/'],
  ])('%j opens %s', (text, url) => expect(parse(text).url).toBe(url));

  test.each([
    '',
    '3000',
    ':3000',
    './index.html',
    'index.html',
    '/srv/site',
    'C:\\site',
    'http://',
    'localhost:99999',
    'my site',
    'ftp://example.com',
    'javascript:alert(1)',
  ])('%j is refused', (text) => expect(() => parse(text)).toThrow(`"${text}" is not an http or https URL`));
});

describe('the options', () => {
  test('none opens the demo in a window', () => {
    expect(parse()).toEqual({ help: false, version: false, url: undefined, screenshot: undefined });
  });

  test('each is read, in any order', () => {
    expect(parse('-h')).toMatchObject({ help: true, version: false });
    expect(parse('--version')).toMatchObject({ help: false, version: true });
    const both = { url: 'http://localhost:1/', screenshot: 'a.png' };
    expect(parse('--screenshot', 'a.png', 'localhost:1')).toMatchObject(both);
    expect(parse('localhost:1', '--screenshot=a.png')).toMatchObject(both);
  });

  test('no display means a screenshot', () => {
    expect(parseOptions([], false).screenshot).toBe('webmcp-lens.png');
    expect(parseOptions(['--screenshot', 'a.png'], false).screenshot).toBe('a.png');
    expect(hasDisplay('linux', { DISPLAY: '' })).toBe(false);
    expect(hasDisplay('linux', { DISPLAY: ':0' })).toBe(true);
    expect(hasDisplay('linux', { WAYLAND_DISPLAY: 'wayland-0' })).toBe(true);
    expect(hasDisplay('darwin', {})).toBe(true);
  });

  test.each([
    [['--screnshot', 'a.png'], 'Unknown option --screnshot.'],
    [['-x'], 'Unknown option -x.'],
    [['--constructor'], 'Unknown option --constructor.'],
    [['--screenshot'], '--screenshot needs a file name'],
    [['--screenshot='], '--screenshot needs a file name'],
    [['--screenshot', '--help'], '--screenshot needs a file name'],
    [['--screenshot', 'http://localhost:3000'], '--screenshot needs a file name'],
    [['panel.png'], 'npm start -- --screenshot panel.png'],
    [['a.com', 'b.com'], 'Expected one URL, but got 2'],
  ])('%j is refused', (args, message) => expect(() => parse(...args)).toThrow(message));

  test('any arguments give a web address or a message', () => {
    const argument = fc.oneof(fc.string(), fc.webUrl(), fc.webAuthority({ withPort: true, withUserInfo: true }));
    const property = fc.property(fc.array(argument, { maxLength: 2 }), (args) => {
      let url;
      try {
        url = parse(...args).url;
      } catch (error) {
        return error instanceof LauncherError;
      }
      return url === undefined || /^https?:\/\//.test(url);
    });
    fc.assert(property, { seed: 1, numRuns: 2000 });
  });
});
