import {
  createMcpHandler,
  fromJsonSchema,
  isLegacyRequest,
  McpServer,
  WebStandardStreamableHTTPServerTransport,
} from '@modelcontextprotocol/server';

const CARRIERS = [
  { carrier: 'Post', days: 4, dollarsPerKilo: 4 },
  { carrier: 'Courier', days: 1, dollarsPerKilo: 11 },
];

const PARCEL = fromJsonSchema<{ grams: number }>({
  type: 'object',
  properties: { grams: { type: 'integer', minimum: 1, maximum: 30_000, description: 'The weight of the parcel.' } },
  required: ['grams'],
});

function createServer(): McpServer {
  const server = new McpServer({ name: 'slow-pour-shipping', version: '1.0.0' });
  server.registerTool(
    'shipping.quote',
    { description: 'Price a parcel with each carrier.', inputSchema: PARCEL, annotations: { readOnlyHint: true } },
    async ({ grams }, { mcpReq }) => {
      const progressToken = mcpReq._meta?.progressToken;
      const quotes: object[] = [];
      for (const { carrier, days, dollarsPerKilo } of CARRIERS) {
        quotes.push({ carrier, days, price: Math.ceil(grams / 1000) * dollarsPerKilo });
        if (progressToken === undefined) continue;
        const params = { progressToken, progress: quotes.length, total: CARRIERS.length, message: `Asked ${carrier}` };
        await mcpReq.notify({ method: 'notifications/progress', params });
      }
      return { content: [{ type: 'text', text: JSON.stringify({ quotes }) }], structuredContent: { quotes } };
    },
  );
  return server;
}

const streaming = createMcpHandler(createServer, { responseMode: 'sse' });
/** Replies in JSON, unless the request asked for progress. */
const plain = createMcpHandler(createServer);

/** The SDK's handler always streams to a 2025 client, so JSON for that era takes a transport of its own. */
async function answerLegacyAsJson(request: Request): Promise<Response> {
  const server = createServer();
  const transport = new WebStandardStreamableHTTPServerTransport({ enableJsonResponse: true });
  await server.connect(transport);
  try {
    return await transport.handleRequest(request);
  } finally {
    await server.close();
  }
}

/** Serves protocols 2025-11-25 and 2026-07-28: as JSON, or as an event stream if the URL has `?reply=stream`. */
export async function handleMcp(request: Request): Promise<Response> {
  if (new URL(request.url).searchParams.get('reply') === 'stream') return streaming.fetch(request);
  if (request.method === 'POST' && (await isLegacyRequest(request))) return answerLegacyAsJson(request);
  return plain.fetch(request);
}
