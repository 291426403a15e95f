import type { VNode } from 'preact';
import { addToCart, cart, clearCart, type Item } from '../shop/cart.ts';
import { hashOf } from '../shop/navigation.ts';
import { placeOrder } from '../shop/orders.ts';
import { Picture } from './picture.tsx';

function Line({ item: { productId, name, price, quantity } }: { item: Item }): VNode {
  return (
    <li class="line">
      <Picture id={productId} />
      <span class="grow">{name}</span>
      <button class="quiet" aria-label={`One fewer ${name}`} onClick={() => addToCart(productId, -1)}>
        −
      </button>
      <span class="quantity">{quantity}</span>
      <button class="quiet" aria-label={`One more ${name}`} onClick={() => addToCart(productId, 1)}>
        +
      </button>
      <strong class="amount">${price * quantity}</strong>
    </li>
  );
}

export function CartPage(): VNode {
  const { items, total } = cart.value;
  return (
    <>
      <h1 class="title">Your cart</h1>
      {items.length === 0 ? (
        <p class="panel empty">
          Your cart is empty. <a href={hashOf('shop')}>Browse the shop</a>, or run <code>cart.add</code>.
        </p>
      ) : (
        <div class="panel">
          <ul>
            {items.map((item) => (
              <Line key={item.productId} item={item} />
            ))}
          </ul>
          <div class="spread checkout">
            <strong class="grow">Total ${total}</strong>
            <button class="quiet" onClick={clearCart}>
              Empty the cart
            </button>
            <button onClick={placeOrder}>Place order</button>
          </div>
        </div>
      )}
    </>
  );
}
