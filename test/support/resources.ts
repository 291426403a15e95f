import type { Frame } from 'puppeteer-core';
import { expect } from 'vitest';
import { bundle } from './bundle.ts';
import { attributesOf, click, mapAll, showView, textOf } from './panel.ts';

/** The demo's implementation of Edge MCP's contract, as one script that defines `edge`. */
export const bundleEdge = () => bundle('demo/edge-resources.ts', 'edge');

/**
 * For a `toolPage`. `resource(name, value)` registers `state://name`, whose value is `state[name]`.
 * `set(name, value)` changes it and signals, and `reads[name]` counts the getter's runs.
 * `exported` has the contract's methods where the hook cannot see them called.
 */
export function resourceScript(edge: string) {
  return `${edge};
const exported = edge.installEdgeResources({ dispatchEvent: (event) => context().dispatchEvent(event),
  addEventListener: (...args) => context().addEventListener(...args),
  removeEventListener: (...args) => context().removeEventListener(...args) }, () => true);
for (const name of ['registerResource', 'getResources', 'readResource', 'subscribeResource']) context()[name] = exported[name];
const [state, signals, reads] = [{}, {}, {}];
const set = (name, value) => ((state[name] = value), signals[name]());
const resource = (name, value, more) => ((state[name] = value), (reads[name] = 0), context().registerResource({
  uri: 'state://' + name, name, get: () => (reads[name]++, state[name]),
  subscribe: (onChange) => ((signals[name] = onChange), () => {}), ...more }));`;
}

export async function selectResource(panel: Frame, uri: string) {
  await showView(panel, 'Resources');
  await click(panel, `[data-resource="${uri}"] .name`);
  await expect.poll(() => textOf(panel, '[data-testid=detail] h2')).toBe(uri);
}

/** What the latest action did, by URI. */
export async function verdicts(panel: Frame) {
  const read = (row) => [row.getAttribute('data-resource'), row.querySelector('[data-push]')?.textContent];
  return Object.fromEntries(await mapAll(panel, '[data-resource]', read));
}

/** The drawn entries of the selected resource's history, each as its summary and cause. */
export function history(panel: Frame) {
  return mapAll(panel, '[data-entry]', (row) =>
    [...row.querySelectorAll('.summary, .origin')].map((cell) => cell.textContent).join(' | '),
  );
}

export function findingsShown(panel: Frame) {
  return attributesOf(panel, 'data-finding', 'details[data-finding]');
}

export function valueShown(panel: Frame) {
  return textOf(panel, '[data-testid=value]');
}
