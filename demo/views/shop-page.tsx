import type { VNode } from 'preact';
import { addToCart, quantityOf } from '../shop/cart.ts';
import { findProducts, type Product } from '../shop/catalog.ts';
import { query } from '../shop/navigation.ts';
import { Picture } from './picture.tsx';

function Card({ product: { id, name, blurb, price } }: { product: Product }): VNode {
  const quantity = quantityOf(id);
  return (
    <li class="card" data-product={id}>
      <Picture id={id} />
      {/* A new key restarts the animation, so an agent's change catches the eye. */}
      {quantity > 0 && (
        <span class="in-cart" key={quantity}>
          {quantity} in cart
        </span>
      )}
      <h2 id={`name-${id}`}>{name}</h2>
      <p class="muted">{blurb}</p>
      <div class="spread">
        <strong>${price}</strong>
        <button aria-describedby={`name-${id}`} onClick={() => addToCart(id, 1)}>
          Add to cart
        </button>
      </div>
    </li>
  );
}

export function ShopPage(): VNode {
  const products = findProducts(query.value);
  return (
    <>
      <div class="spread title">
        <h1>Gear for unhurried coffee</h1>
        <input
          type="search"
          name="search"
          aria-label="Search products"
          placeholder="Search"
          autocomplete="off"
          value={query.value}
          onInput={(event) => (query.value = event.currentTarget.value)}
        />
      </div>
      {products.length === 0 && <p class="panel empty">Nothing matches “{query.value}”. Try “coffee”.</p>}
      <ul class="cards">
        {products.map((product) => (
          <Card key={product.id} product={product} />
        ))}
      </ul>
    </>
  );
}
