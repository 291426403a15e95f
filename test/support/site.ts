import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { createServer } from 'node:http';

/** Real releases, each as the script that a site would load. */
const BUNDLES = {
  'global-1': 'mcpb-global-1/dist/index.iife.js',
  'global-4': 'mcpb-global-4/dist/index.iife.js',
  'global-5': '@mcp-b/global/dist/index.iife.js',
  'polyfill-4': 'mcpb-polyfill-4/dist/index.iife.js',
  'polyfill-5': '@mcp-b/webmcp-polyfill/dist/index.iife.js',
  w3c: '@w3c/webmcp-polyfill/dist/polyfill.js',
};

export type Polyfill = keyof typeof BUNDLES;
export const POLYFILLS = Object.keys(BUNDLES) as Polyfill[];

export function polyfillTag(name: Polyfill | undefined) {
  return name ? `<script src="/runtime/${name}.js"></script>` : '';
}

export function polyfillSource(name: Polyfill) {
  return readFileSync(new URL(`../../node_modules/${BUNDLES[name]}`, import.meta.url), 'utf8');
}

/** A loopback server for a test's own pages. */
export async function serveSite() {
  const files = new Map<string, { body: string | Buffer; headers: Record<string, string> }>();
  for (const name of POLYFILLS) {
    const body = polyfillSource(name);
    const headers = { 'content-type': 'text/javascript; charset=utf-8', 'cache-control': 'max-age=600' };
    files.set(`/runtime/${name}.js`, { body, headers });
  }
  const server = createServer((request, response) => {
    const file = files.get(new URL(request.url ?? '', 'http://site').pathname);
    response.writeHead(file ? 200 : 404, file?.headers).end(file?.body);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const { port } = server.address() as { port: number };

  return {
    port,
    /** Publishes a file and gives its address. Another `host`, such as localhost, makes it another origin. */
    add(body: string, { path = `/page-${files.size}.html`, host = '127.0.0.1', headers = {} } = {}) {
      const type = path.endsWith('.js') ? 'text/javascript' : 'text/html';
      const text = type === 'text/html' ? `<!doctype html>${body}` : body;
      files.set(path, { body: text, headers: { 'content-type': `${type}; charset=utf-8`, ...headers } });
      return `http://${host}:${port}${path}`;
    },
    async close() {
      server.close().closeAllConnections();
      await once(server, 'close');
    },
  };
}
