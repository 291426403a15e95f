import { TabClientTransport } from '@mcp-b/transports';
import { Client, StreamableHTTPClientTransport } from '@modelcontextprotocol/client';

export interface Errand {
  id: string;
  label: string;
  run: () => Promise<unknown>;
}

const IDENTITY = { name: 'slow-pour-agent', version: '1.0.0' };

/** One client for the page's life: every client on the tab transport sees every reply, so a second would collide. */
let tabClient: Promise<Client> | undefined;

async function connectToTab(): Promise<Client> {
  const client = new Client(IDENTITY);
  await client.connect(new TabClientTransport({ targetOrigin: location.origin }), { timeout: 10_000 });
  return client;
}

function inTab(id: string, label: string, ask: (client: Client) => Promise<unknown>): Errand {
  return { id, label, run: async () => ask(await (tabClient ??= connectToTab())) };
}

export const TAB_ERRANDS = [
  inTab('list-tools', 'List tools', (client) => client.listTools()),
  inTab('call-tool', 'Call a tool', (client) => client.callTool({ name: 'cart.add', arguments: { productId: 'mug' } })),
  inTab('call-failing', 'Call one that fails', (client) =>
    client.callTool({ name: 'cart.add', arguments: { productId: 'mug', quantity: 0 } }),
  ),
  inTab('call-unknown', 'Call an unknown one', (client) => client.callTool({ name: 'cart.teleport', arguments: {} })),
  inTab('read-resource', 'Read a resource', (client) => client.readResource({ uri: 'shop://cart' })),
  inTab('read-template', 'Read from a template', (client) => client.readResource({ uri: 'shop://products/mug' })),
  inTab('get-prompt', 'Get a prompt', (client) =>
    client.getPrompt({ name: 'gift-ideas', arguments: { recipient: 'an early riser', budget: '30' } }),
  ),
];

async function quoteShipping(version: string, reply: string): Promise<unknown> {
  const mode = version === '2025-11-25' ? 'legacy' : { pin: version };
  const client = new Client(IDENTITY, { versionNegotiation: { mode } });
  const replies: Promise<unknown>[] = [];
  const fetchWhole = async (url: string | URL, init?: RequestInit): Promise<Response> => {
    const response = await fetch(url, init);
    if (init?.method === 'POST') replies.push(Promise.allSettled([response.clone().text()]));
    return response;
  };
  try {
    const url = new URL(`/mcp?reply=${reply}`, location.href);
    await client.connect(new StreamableHTTPClientTransport(url, { fetch: fetchWhole }));
  } catch (cause) {
    throw new Error('No MCP server answered at /mcp. Run "npm start", which serves one beside the shop.', { cause });
  }
  try {
    const progress: unknown[] = [];
    // Only a stream can carry progress ahead of the result.
    const options = reply === 'stream' ? { onprogress: (step: unknown) => progress.push(step) } : {};
    const result = await client.callTool({ name: 'shipping.quote', arguments: { grams: 750 } }, options);
    return { result, progress };
  } finally {
    // Closing aborts a stream that has answered but not yet ended, and DevTools then drops its body.
    await Promise.all(replies);
    await client.close();
  }
}

export const HTTP_ERRANDS = ['2025-11-25', '2026-07-28'].flatMap((version) =>
  ['json', 'stream'].map((reply): Errand => ({
    id: `http-${version}-${reply}`,
    label: `${version} ${reply === 'json' ? 'JSON' : 'stream'}`,
    run: () => quoteShipping(version, reply),
  })),
);
