import type { VNode } from 'preact';
import { orders } from '../shop/orders.ts';

export function OrdersPage(): VNode {
  return (
    <>
      <h1 class="title">Your orders</h1>
      {orders.value.length === 0 ? (
        <p class="panel empty">
          No orders yet. Fill the cart, then place one there or run <code>order.place</code>.
        </p>
      ) : (
        <ul class="panel">
          {orders.value.map(({ number, items, total }) => (
            <li class="line" key={number} data-order={number}>
              <div class="grow">
                <h2>Order {number}</h2>
                <p class="muted">{items.map(({ name, quantity }) => `${quantity} × ${name}`).join(', ')}</p>
              </div>
              <strong class="amount">${total}</strong>
            </li>
          ))}
        </ul>
      )}
    </>
  );
}
