import { batch, signal } from '@preact/signals';

export const PAGES = ['shop', 'cart', 'orders'] as const;
export type Page = (typeof PAGES)[number];

export function hashOf(target: Page): string {
  return `#/${target}`;
}

function pageInUrl(): Page {
  return PAGES.find((candidate) => hashOf(candidate) === location.hash) ?? 'shop';
}

export const page = signal(pageInUrl());
export const query = signal('');

export function navigate(target: Page, search = query.value): void {
  if (target !== page.value) history.pushState(null, '', hashOf(target));
  batch(() => {
    page.value = target;
    query.value = search;
  });
}

// Links, Back and Forward.
addEventListener('popstate', () => {
  page.value = pageInUrl();
});
