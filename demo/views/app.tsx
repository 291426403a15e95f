import type { ComponentChild, VNode } from 'preact';
import type { Runtime } from '../runtime.ts';
import { cart } from '../shop/cart.ts';
import { hashOf, type Page, page } from '../shop/navigation.ts';
import { CartPage } from './cart-page.tsx';
import { FaultPanel } from './fault-panel.tsx';
import { OrdersPage } from './orders-page.tsx';
import { RuntimeBar } from './runtime-bar.tsx';
import { ShopPage } from './shop-page.tsx';

export interface AppProps {
  runtime?: Runtime;
  problem?: string;
  /** MCP mode's controls. */
  agent?: ComponentChild;
}

const VIEWS = { shop: ShopPage, cart: CartPage, orders: OrdersPage };

function PageLink({ to, children }: { to: Page; children: ComponentChild }): VNode {
  return (
    <a href={hashOf(to)} aria-current={page.value === to ? 'page' : undefined}>
      {children}
    </a>
  );
}

export function App({ runtime, problem, agent }: AppProps): VNode {
  const View = VIEWS[page.value];
  return (
    <>
      <header>
        <RuntimeBar runtime={runtime} isMcpMode={Boolean(agent)} />
        <div class="masthead">
          <p class="brand">
            <svg viewBox="0 0 16 16" aria-hidden="true">
              <path d="M8 1c3 4 5 6 5 9a5 5 0 0 1-10 0c0-3 2-5 5-9" />
            </svg>
            Slow Pour
          </p>
          <nav aria-label="Shop">
            <PageLink to="shop">Shop</PageLink>
            <PageLink to="orders">Orders</PageLink>
            <PageLink to="cart">
              Cart <span data-testid="cart-count">{cart.value.count}</span>
            </PageLink>
          </nav>
        </div>
        {problem && (
          <p class="problem" role="alert">
            {problem}
          </p>
        )}
      </header>
      <div class="columns">
        <main>
          {agent}
          <View />
        </main>
        <FaultPanel />
      </div>
    </>
  );
}
