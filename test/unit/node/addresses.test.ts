import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { urlOf } from '../../../src/node/commands/shared/inputs.ts';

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
  ])('%j opens %s', (text, url) => expect(urlOf(text)).toBe(url));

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
  ])('%j is refused', (text) => expect(() => urlOf(text)).toThrow(`"${text}" is not an http or https URL`));

  test('any text gives a web address or a message', () => {
    const address = fc.oneof(fc.string(), fc.webUrl(), fc.webAuthority({ withPort: true, withUserInfo: true }));
    const property = fc.property(address, (text) => {
      try {
        return /^https?:\/\//.test(urlOf(text));
      } catch (error) {
        return error.message.includes('is not an http or https URL');
      }
    });
    fc.assert(property, { seed: 1, numRuns: 2000 });
  });
});
