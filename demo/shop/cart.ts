import { batch, computed, signal } from '@preact/signals';
import { hasFault } from '../faults.ts';
import { productById, type ProductId } from './catalog.ts';

export interface Item {
  productId: ProductId;
  name: string;
  price: number;
  quantity: number;
}

const items = signal<Item[]>([]);
const total = signal(0);

export const cart = computed(() => ({
  items: items.value,
  count: items.value.reduce((sum, { quantity }) => sum + quantity, 0),
  total: total.value,
}));

function setItems(next: Item[]): void {
  const write = (): void => {
    items.value = next;
    total.value = next.reduce((sum, { price, quantity }) => sum + price * quantity, 0);
  };
  // In a batch, two writes are one change, and so one push.
  if (hasFault('echo')) write();
  else batch(write);
}

export function quantityOf(productId: ProductId): number {
  return items.value.find((item) => item.productId === productId)?.quantity ?? 0;
}

/** A negative amount takes some out. */
export function addToCart(productId: ProductId, amount: number): void {
  const { name, price } = productById(productId);
  const before = quantityOf(productId);
  const changed = { productId, name, price, quantity: before + amount };
  const next = before
    ? items.value.map((item) => (item.productId === productId ? changed : item))
    : [...items.value, changed];
  setItems(next.filter(({ quantity }) => quantity > 0));
}

export function clearCart(): void {
  if (items.value.length > 0) setItems([]);
}
