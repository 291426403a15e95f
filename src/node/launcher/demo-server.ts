import { once } from 'node:events';
import { readFile } from 'node:fs/promises';
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { extname, join } from 'node:path';
import { Readable } from 'node:stream';
import { pipeline } from 'node:stream/promises';
import { setTimeout as sleep } from 'node:timers/promises';
import { pathToFileURL } from 'node:url';
import { messageOf } from '../../common/text.ts';
import { builtPath } from './paths.ts';

export interface DemoServer {
  url: string;
  close: () => Promise<void>;
}

type Handler = (request: Request) => Promise<Response>;

const LOOPBACK = '127.0.0.1';
const CONTENT_TYPES: Record<string, string> = {
  '.css': 'text/css; charset=utf-8',
  '.html': 'text/html; charset=utf-8',
  '.js': 'text/javascript; charset=utf-8',
  '.json': 'application/json',
  '.png': 'image/png',
  '.svg': 'image/svg+xml',
};

const STOCK_MS = 1500;
/** Long enough for a person to start another call meanwhile. */
const SLOW_WORD_MS = 3000;

/** The slow back end behind the demo's `slow-request` and `race` switches. */
async function answerDemoApi({ url, signal }: Request): Promise<Response> {
  const { pathname, searchParams } = new URL(url);
  if (pathname.startsWith('/api/stock/')) {
    await sleep(STOCK_MS, undefined, { signal });
    return Response.json({ error: 'The warehouse did not answer in time.' }, { status: 504 });
  }
  if (pathname !== '/api/spelling') return new Response('Not found', { status: 404 });
  const query = searchParams.get('q') ?? '';
  if (query === 'coffee') await sleep(SLOW_WORD_MS, undefined, { signal });
  return Response.json({ query });
}

/** A parsed URL's path has no `..`, and is not decoded here, so it cannot lead out of the folder. */
async function serveFile(folder: string, { pathname }: URL): Promise<Response> {
  const file = join(folder, pathname === '/' ? 'index.html' : pathname);
  const content = await readFile(file).catch(() => undefined);
  if (!content) return new Response('Not found', { status: 404 });
  return new Response(content, {
    headers: { 'content-type': CONTENT_TYPES[extname(file)] ?? 'application/octet-stream' },
  });
}

/** Answers one of Node's requests with a handler written for the Fetch API. */
async function answer(handler: Handler, incoming: IncomingMessage, outgoing: ServerResponse): Promise<void> {
  const { method, url, headers, headersDistinct } = incoming;
  const closed = new AbortController();
  outgoing.once('close', () => closed.abort());
  const init = {
    method,
    headers: Object.entries(headersDistinct).map(([name, values = []]): [string, string] => [name, values.join(', ')]),
    body: method === 'GET' || method === 'HEAD' ? null : (Readable.toWeb(incoming) as ReadableStream),
    duplex: 'half',
    signal: closed.signal,
  };
  const response = await handler(new Request(`http://${headers.host}${url}`, init));
  // An event stream may say nothing for a long time, and its client waits for the headers.
  outgoing.writeHead(response.status, [...response.headers].flat()).flushHeaders();
  await pipeline(response.body ?? [], outgoing);
}

/** Serves the built demo shop, and its MCP server at `/mcp`, on a free loopback port. */
export async function serveDemo(folder: string = builtPath('lib/demo')): Promise<DemoServer> {
  const mcpModule = pathToFileURL(builtPath('lib/demo-server/mcp-server.js')).href;
  const { handleMcp } = (await import(/* @vite-ignore */ mcpModule)) as { handleMcp: Handler };

  const route: Handler = async (request) => {
    const { hostname, pathname } = new URL(request.url);
    // Any other name is a site that has pointed its DNS at this machine.
    if (hostname !== LOOPBACK && hostname !== 'localhost') return new Response('Unknown host', { status: 403 });
    if (pathname.startsWith('/api/')) return answerDemoApi(request);
    return pathname === '/mcp' ? handleMcp(request) : serveFile(folder, new URL(request.url));
  };
  const server = createServer((incoming, outgoing) => {
    answer(route, incoming, outgoing).catch((error: unknown) => {
      if (!outgoing.headersSent) outgoing.writeHead(500).end(messageOf(error));
    });
  });
  await once(server.listen(0, LOOPBACK), 'listening');

  return {
    url: `http://${LOOPBACK}:${(server.address() as AddressInfo).port}/`,
    close: async () => {
      server.close().closeAllConnections();
      await once(server, 'close');
    },
  };
}
