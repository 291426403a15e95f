import { cart } from '../shop/cart.ts';
import { productById } from '../shop/catalog.ts';
import { watch } from '../shop/watch.ts';

export interface Contents {
  contents: { uri: string; mimeType: string; text: string }[];
}

/** What @mcp-b/global adds to WebMCP. */
export interface McpBContext {
  registerResource(resource: {
    uri: string;
    name: string;
    description: string;
    mimeType: string;
    read: (uri: URL, variables: Record<string, string>) => Promise<Contents>;
  }): unknown;
  registerPrompt(prompt: {
    name: string;
    description: string;
    argsSchema: object;
    get: (args: Record<string, string>) => Promise<object>;
  }): unknown;
  mcpServer: { server: { sendResourceUpdated(params: { uri: string }): Promise<void> } };
}

const JSON_TYPE = 'application/json';

function asJson(uri: URL, value: unknown): Contents {
  return { contents: [{ uri: uri.href, mimeType: JSON_TYPE, text: JSON.stringify(value) }] };
}

export function registerMcpContent(context: McpBContext): void {
  context.registerResource({
    uri: 'shop://cart',
    name: 'Cart over MCP',
    description: 'The items in the cart and their total.',
    mimeType: JSON_TYPE,
    read: async (uri) => asJson(uri, cart.value),
  });
  // MCP-B pushes nothing by itself.
  watch(cart, () => void context.mcpServer.server.sendResourceUpdated({ uri: 'shop://cart' }));

  context.registerResource({
    uri: 'shop://products/{id}',
    name: 'Product',
    description: 'One product, by its id, such as mug.',
    mimeType: JSON_TYPE,
    read: async (uri, { id = '' }) => asJson(uri, productById(id)),
  });

  context.registerPrompt({
    name: 'gift-ideas',
    description: 'Ask for a present from the shop.',
    argsSchema: {
      type: 'object',
      properties: {
        recipient: { type: 'string', description: 'Who the present is for.' },
        budget: { type: 'string', description: 'The most to spend, in dollars.' },
      },
      required: ['recipient'],
    },
    get: async ({ recipient, budget }) => {
      const text = `Use products.search to pick a present for ${recipient}${budget ? `, for at most $${budget}` : ''}.`;
      return { messages: [{ role: 'user', content: { type: 'text', text } }] };
    },
  });
}
