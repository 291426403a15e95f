import { hasFault } from '../faults.ts';
import { addToCart, cart, clearCart } from '../shop/cart.ts';
import { findProducts, productById, type Product, type ProductId, PRODUCTS } from '../shop/catalog.ts';
import { navigate, type Page, PAGES, query as searchBox } from '../shop/navigation.ts';
import { placeOrder } from '../shop/orders.ts';
import { correctSpelling, reserveStock } from '../shop/server.ts';
import type { ModelContext, ToolResult } from '../webmcp.ts';
import { defineTool } from './define-tool.ts';
import { answer, refuse, say } from './results.ts';

const READS = { readOnlyHint: true };
const WRITES = { readOnlyHint: false };
/** MCP clients know the first hint, and Chrome keeps only the second. */
const CANNOT_BE_UNDONE = { destructiveHint: true, consequentialHint: true };

/** The mistake: with a budget under every price, the list is empty. */
function cheapestPrice(budget: number): number {
  const [cheapest] = PRODUCTS.filter(({ price }) => price <= budget).sort((a, b) => a.price - b.price);
  return (cheapest as Product).price;
}

const productsSearch = defineTool<{ query?: string; maxPrice?: number }>({
  name: 'products.search',
  title: 'Search products',
  description: 'Find products by keyword and price. Gives the id, name and price in dollars of each match.',
  annotations: READS,
  parameters: {
    query: { type: 'string', description: 'Words to look for, such as "coffee". Leave out to list everything.' },
    maxPrice: { type: 'integer', minimum: 1, maximum: 1000, description: 'The highest price, in dollars.' },
  },
  run({ query = '', maxPrice = Infinity }) {
    if (hasFault('readonly-wrote')) searchBox.value = query;
    const matches = findProducts(query).filter(({ price }) => price <= maxPrice);
    const products = matches.map(({ id, name, price }) => ({ id, name, price }));
    return answer(hasFault('rare-crash') ? { products, pricesFrom: cheapestPrice(maxPrice) } : { products });
  },
});

const cartView = defineTool({
  name: 'cart.view',
  title: 'View the cart',
  description: 'List what is in the cart, with quantities and the total in dollars.',
  annotations: READS,
  parameters: {},
  run: () => answer(cart.value),
});

const cartAdd = defineTool<{ productId: ProductId; quantity: number }>({
  name: 'cart.add',
  title: 'Add to the cart',
  description: 'Add a product to the cart.',
  annotations: WRITES,
  parameters: {
    productId: { type: 'string', enum: PRODUCTS.map(({ id }) => id), description: 'The product to add.' },
    quantity: { type: 'integer', minimum: 1, maximum: 99, default: 1, description: 'How many to add.' },
  },
  required: ['productId'],
  run({ productId, quantity }) {
    const amount = hasFault('broken-tool') ? quantity + 1 : quantity;
    const add = (): ToolResult => {
      addToCart(productId, amount);
      return say(`Added ${amount} × ${productById(productId).name}. The cart total is $${cart.value.total}.`);
    };
    return hasFault('slow-request') ? reserveStock(productId).then(add) : add();
  },
});

const cartClear = defineTool({
  name: 'cart.clear',
  title: 'Empty the cart',
  description: 'Remove every item, so that the person can start again. This cannot be undone.',
  annotations: CANNOT_BE_UNDONE,
  parameters: {},
  run() {
    clearCart();
    return say('The cart is empty.');
  },
});

const shopNavigate = defineTool<{ page: Page; query?: string }>({
  name: 'shop.navigate',
  title: 'Go to a page',
  description: 'Show the person a page of the shop, and optionally fill in its search box.',
  annotations: WRITES,
  parameters: {
    page: { type: 'string', enum: PAGES, description: 'The page to show.' },
    query: { type: 'string', description: 'Text for the search box. An empty string clears it.' },
  },
  required: ['page'],
  run({ page, query }) {
    const show = (search: string | undefined): ToolResult => {
      navigate(page, search);
      return say(`Showing the ${page} page.`);
    };
    return hasFault('race') && query ? correctSpelling(query).then(show) : show(query);
  },
});

const orderPlace = defineTool({
  name: 'order.place',
  title: 'Place the order',
  description: 'Buy everything in the cart and get an order number. Needs at least one item.',
  annotations: CANNOT_BE_UNDONE,
  parameters: {},
  run() {
    if (cart.value.count === 0) return refuse('The cart is empty. Add a product with cart.add, then order again.');
    const { number, total } = placeOrder();
    return say(`Placed order ${number} for $${total}.`);
  },
});

export async function registerShopTools(context: ModelContext): Promise<void> {
  for (const tool of [productsSearch, cartView, cartAdd, cartClear, shopNavigate, orderPlace]) {
    await context.registerTool(tool);
  }
}
