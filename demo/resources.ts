import { effect, untracked } from '@preact/signals';
import { installEdgeResources, type ResourceDescriptor } from './edge-resources.ts';
import { hasFault } from './faults.ts';
import type { Contents, McpBContext } from './mcp/content.ts';
import { cart } from './shop/cart.ts';
import { findProducts } from './shop/catalog.ts';
import { hashOf, page, query } from './shop/navigation.ts';
import { watch } from './shop/watch.ts';
import type { ModelContext } from './webmcp.ts';

function stopAll(...stops: (() => void)[]): () => void {
  return () => stops.forEach((stop) => stop());
}

/** While the fault is on, signals whenever the cart changes. The first signal, which is always pushed, goes at once. */
function hearCart(fault: 'suppressed-push' | 'unchanged-push', onChange: () => void): () => void {
  return effect(() => {
    if (hasFault(fault) && cart.value) untracked(onChange);
  });
}

/** What the person sees, for agents. Without its faults, each resource listens to exactly the state it reports. */
export function registerResources(modelContext: ModelContext): void {
  const isMcpServer = 'registerResource' in modelContext;
  const context = installEdgeResources(
    modelContext,
    (uri) => !(hasFault('unchanged-push') && uri === 'state://search'),
  );

  function register(descriptor: ResourceDescriptor): void {
    context.registerResource(descriptor);
    if (!isMcpServer) return;
    // MCP clients see only what MCP-B is given, in its own form.
    const { uri, name, get } = descriptor;
    const mimeType = 'application/json';
    const read = async (): Promise<Contents> => ({ contents: [{ uri, mimeType, text: JSON.stringify(get()) }] });
    (modelContext as ModelContext & McpBContext).registerResource({ uri, name, description: name, mimeType, read });
  }

  register({
    uri: 'state://cart',
    name: 'Cart',
    get: () => cart.value,
    subscribe: (onChange) => watch(cart, onChange),
  });

  register({
    uri: 'state://route',
    name: 'Current page',
    get: () => {
      if (hasFault('getter-error') && page.value === 'orders')
        throw new TypeError('The orders page has no route entry.');
      return { page: page.value, hash: hashOf(page.value) };
    },
    subscribe: (onChange) => stopAll(watch(page, onChange), hearCart('suppressed-push', onChange)),
  });

  register({
    uri: 'state://search',
    name: 'Search',
    get: () => ({ query: query.value, results: findProducts(query.value).map(({ id }) => id) }),
    subscribe: (onChange) =>
      stopAll(
        watch(query, () => !hasFault('missed-push') && onChange()),
        hearCart('unchanged-push', onChange),
      ),
  });
}
