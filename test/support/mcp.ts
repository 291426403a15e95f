import { once } from 'node:events';
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import { text } from 'node:stream/consumers';
import { pipeline } from 'node:stream/promises';
import {
  createMcpHandler,
  fromJsonSchema,
  inputRequired,
  isLegacyRequest,
  McpServer,
  WebStandardStreamableHTTPServerTransport,
} from '@modelcontextprotocol/server';
import type { Frame } from 'puppeteer-core';
import { bundle } from './bundle.ts';
import { mapAll } from './panel.ts';

export const SESSION_ID = 'session-7f3a9c51e2';
export const TOKEN = 'token-b81d44c0aa';

/** The official client and MCP-B's transports, as one script that defines `sdk`. */
export const bundleClient = () => bundle('test/fixtures/mcp/client.ts', 'sdk');

function nursery() {
  const server = new McpServer({ name: 'nursery', version: '2.0.0' });
  const inputSchema = fromJsonSchema({ type: 'object' });
  const requestedSchema = { type: 'object', properties: { tray: { type: 'string' } } } as const;
  server.registerTool('water', { inputSchema }, (_, { mcpReq }) => {
    if (mcpReq.inputResponses) return { content: [{ type: 'text', text: 'Watered 🌱' }] };
    return inputRequired({
      inputRequests: { tray: inputRequired.elicit({ message: 'Which tray?', requestedSchema }) },
    });
  });
  server.registerTool('grow', { inputSchema }, async (_, { mcpReq }) => {
    const progressToken = mcpReq._meta?.progressToken ?? '';
    await mcpReq.notify({ method: 'notifications/progress', params: { progressToken, progress: 1 } });
    await once(mcpReq.signal, 'abort');
    return { content: [] };
  });
  return server;
}

/**
 * An official SDK server on loopback, for both eras, with one session for 2025 clients. It wants a bearer token.
 * `files` are served beside it, and also answer a POST.
 */
export async function serveMcp(files: Record<string, [type: string, body: string]>) {
  const stateless = createMcpHandler(nursery);
  const session = new WebStandardStreamableHTTPServerTransport({ sessionIdGenerator: () => SESSION_ID });
  await nursery().connect(session);

  const route = async (request: Request) => {
    const file = files[new URL(request.url).pathname];
    if (file) return new Response(file[1], { headers: { 'content-type': file[0], 'set-cookie': 'sid=cookie-5e1f' } });
    if (request.headers.get('authorization') !== `Bearer ${TOKEN}`) return new Response('Sign in', { status: 401 });
    return (await isLegacyRequest(request)) ? session.handleRequest(request) : stateless.fetch(request);
  };
  const server = createServer((incoming, outgoing) => void respond(incoming, outgoing));
  async function respond(incoming: IncomingMessage, outgoing: ServerResponse) {
    const { method, url, headers } = incoming;
    const left = new AbortController();
    outgoing.on('close', () => left.abort());
    const body = method === 'POST' ? await text(incoming) : undefined;
    const init = { method, body, headers: headers as Record<string, string>, signal: left.signal };
    const response = await route(new Request(`http://${headers.host}${url}`, init));
    outgoing.writeHead(response.status, Object.fromEntries(response.headers)).flushHeaders();
    // The client ends some streams on purpose.
    await pipeline(response.body ?? [], outgoing).catch(() => {});
  }
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return {
    url: `http://127.0.0.1:${(server.address() as { port: number }).port}/`,
    async close() {
      server.close().closeAllConnections();
      await Promise.all([once(server, 'close'), session.close()]);
    },
  };
}

/** The Protocol view's drawn rows, each as its method and status. */
export function exchanges(panel: Frame) {
  return mapAll(panel, '[data-exchange]', (row) => `${row.dataset.exchange} ${row.dataset.status}`.trim());
}

/** Everything that the live log holds, as text. */
export function logText(panel: Frame) {
  return panel.evaluate('JSON.stringify((window.webmcpLensSession ?? session).log.events)') as Promise<string>;
}
