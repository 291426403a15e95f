import { signal } from '@preact/signals';
import { cart, clearCart, type Item } from './cart.ts';
import { navigate } from './navigation.ts';

interface Order {
  number: number;
  items: Item[];
  total: number;
}

const FIRST_NUMBER = 1001;

/** Newest first. */
export const orders = signal<Order[]>([]);

export function placeOrder(): Order {
  const { items, total } = cart.value;
  const order = { number: FIRST_NUMBER + orders.value.length, items, total };
  orders.value = [order, ...orders.value];
  clearCart();
  navigate('orders');
  return order;
}
