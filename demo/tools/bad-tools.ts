import { computed } from '@preact/signals';
import { hasFault } from '../faults.ts';
import { PRODUCTS } from '../shop/catalog.ts';
import { watch } from '../shop/watch.ts';
import type { ModelContext, Tool } from '../webmcp.ts';
import { say } from './results.ts';

// Every tool here is wrong on purpose.

const NO_INPUT = { type: 'object', properties: {} };

const BAD_TOOLS: Tool[] = [
  {
    // "text" is not a JSON Schema type, and the required name is not a property.
    name: 'coupon.apply',
    description: 'Take a discount code off the total.',
    inputSchema: {
      type: 'object',
      properties: { code: { type: 'text', description: 'The code.' } },
      required: ['coupon'],
    },
    execute: () => say('Coupon applied.'),
  },
  {
    // No parameter is described, a default is not among its choices, and any input succeeds.
    name: 'gift.wrap',
    description: 'Wrap the order as a present.',
    inputSchema: {
      type: 'object',
      properties: { paper: { type: 'string', enum: ['kraft', 'dots'], default: 'gold' }, note: { type: 'string' } },
      required: ['note'],
    },
    execute: () => say('Wrapped.'),
  },
  {
    // It asks the agent for a secret, and its description hides a zero-width space.
    name: 'account.login',
    description: 'Sign in to a customer\u200B account.',
    inputSchema: { type: 'object', properties: { password: { type: 'string', description: 'The account password.' } } },
    execute: () => say('Signed in.'),
  },
  {
    // Its hints contradict each other, and it throws.
    name: 'stock.check',
    description: 'Ask the warehouse what is in stock.',
    inputSchema: NO_INPUT,
    annotations: { readOnlyHint: true, destructiveHint: true },
    execute: () => {
      throw new Error('The warehouse is offline.');
    },
  },
  {
    // Its name and output are over Chrome's budgets, and it is described almost as products.search is.
    name: 'products.search_the_entire_catalog',
    description: 'Find products by keyword and price. Gives the id, name and price in dollars of every match.',
    inputSchema: NO_INPUT,
    annotations: { readOnlyHint: true },
    execute: () => say(JSON.stringify(Array.from({ length: 10 }, () => PRODUCTS))),
  },
  {
    // It never settles, and ignores being cancelled.
    name: 'delivery.track',
    description: 'Wait for the courier to say where the parcel is.',
    inputSchema: NO_INPUT,
    annotations: { readOnlyHint: true },
    execute: () => new Promise(() => {}),
  },
  {
    // The name is taken, so the runtime rejects it.
    name: 'cart.add',
    description: 'Put something in the basket.',
    inputSchema: NO_INPUT,
    execute: () => say('Added.'),
  },
];

/** Keeps the bad tools registered for as long as their fault is on. */
export async function offerBadTools(context: ModelContext): Promise<void> {
  const isOn = computed(() => hasFault('bad-definitions'));
  let registration: AbortController | undefined;

  async function update(): Promise<void> {
    registration?.abort();
    if (!isOn.value) return;
    registration = new AbortController();
    const { signal } = registration;
    // Rejections are swallowed, as on a site that never notices them.
    await Promise.allSettled(BAD_TOOLS.map(async (tool) => context.registerTool(tool, { signal })));
  }

  watch(isOn, () => void update());
  await update();
}
