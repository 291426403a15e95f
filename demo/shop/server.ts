// The two requests that the switches `slow-request` and `race` add. The demo's own server answers them.

/** Takes a second and a half, and then fails. */
export async function reserveStock(productId: string): Promise<void> {
  const response = await fetch(`api/stock/${productId}`, { method: 'POST' });
  if (!response.ok) console.warn('Stock was not reserved:', response.status, await response.text());
}

/** Takes three seconds for "coffee", and no time for anything else. */
export async function correctSpelling(query: string): Promise<string> {
  const response = await fetch(`api/spelling?q=${encodeURIComponent(query)}`);
  return ((await response.json()) as { query: string }).query;
}
