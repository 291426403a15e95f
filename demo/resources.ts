import { installEdgeResources } from './edge-resources.ts';
import { hasFault } from './faults.ts';
import { cart } from './shop/cart.ts';
import { findProducts } from './shop/catalog.ts';
import { hashOf, page, query } from './shop/navigation.ts';
import { watch } from './shop/watch.ts';
import type { ModelContext } from './webmcp.ts';

function stopAll(...stops: (() => void)[]): () => void {
  return () => stops.forEach((stop) => stop());
}

/** What the person sees, for agents. Without its faults, each resource listens to exactly the state it reports. */
export function registerResources(modelContext: ModelContext): void {
  const context = installEdgeResources(
    modelContext,
    (uri) => !(hasFault('unchanged-push') && uri === 'state://search'),
  );

  context.registerResource({
    uri: 'state://cart',
    name: 'Cart',
    get: () => cart.value,
    subscribe: (onChange) => watch(cart, onChange),
  });

  context.registerResource({
    uri: 'state://route',
    name: 'Current page',
    get: () => {
      if (hasFault('getter-error') && page.value === 'orders')
        throw new TypeError('The orders page has no route entry.');
      return { page: page.value, hash: hashOf(page.value) };
    },
    subscribe: (onChange) =>
      stopAll(
        watch(page, onChange),
        watch(cart, () => hasFault('suppressed-push') && onChange()),
      ),
  });

  context.registerResource({
    uri: 'state://search',
    name: 'Search',
    get: () => ({ query: query.value, results: findProducts(query.value).map(({ id }) => id) }),
    subscribe: (onChange) =>
      stopAll(
        watch(query, () => !hasFault('missed-push') && onChange()),
        watch(cart, () => hasFault('unchanged-push') && onChange()),
      ),
  });
}
