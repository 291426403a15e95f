// What the browser saw that can keep a page from having tools.
import { sourceOfStack } from '../../common/stack.ts';
import { headlineOf, withoutQuery } from '../../common/text.ts';
import { DOCUMENT_OBSTACLES, obstacleKey } from '../../events/digest.ts';
import type { Obstacle } from '../../events/events.ts';
import { nativeContext } from './contexts.ts';
import { callerSource, describeError, listenForUncaught } from './errors.ts';
import { guard, isObject, listen, peek, soon } from './guard.ts';
import { type AnyFunction, isWrapper, wrap } from './intercept.ts';
import { defineProperty, getOwnPropertyDescriptor } from './natives.ts';
import { emit, onFirstUse } from './outbox.ts';
import { limitText } from './snapshot.ts';
import { tools } from './tools/registry.ts';

interface PermissionsPolicy {
  features(): string[];
  allowsFeature(name: string): boolean;
}

/** Those that happened, and cannot be found by looking at the page later. */
const witnessed: Obstacle[] = [];
let reported = new Map<string, Obstacle>();

function witness(obstacle: Obstacle): void {
  const isKnown = witnessed.some(({ detail }) => detail === obstacle.detail);
  if (!isKnown && tools.size === 0 && witnessed.length < DOCUMENT_OBSTACLES) witnessed.push(obstacle);
}

export function watchErrors(): void {
  listenForUncaught((thrown, _isRejection, place) => {
    if (tools.size > 0) return;
    const error = describeError(thrown);
    witness({ kind: 'threw', detail: limitText(headlineOf(error)), source: sourceOfStack(error.stack ?? '') ?? place });
  });
  listen(window, 'error', ({ target }) => {
    if (target instanceof HTMLScriptElement) witness({ kind: 'script-failed', detail: addressOf(target.src) });
  });
}

/** Code that goes straight on to `document.modelContext` has a fallback, and is not to blame. */
function onNavigatorLookup(): void {
  const source = callerSource();
  const getter = peek(getOwnPropertyDescriptor(Document.prototype, 'modelContext'), 'get') as AnyFunction;
  if (!source || isWrapper(getter)) return;
  let hasFallback = false;
  const get = wrap(getter, (proceed) => {
    hasFallback = true;
    return proceed();
  });
  defineProperty(Document.prototype, 'modelContext', { get });
  soon(() => {
    const isOurs = peek(getOwnPropertyDescriptor(Document.prototype, 'modelContext'), 'get') === get;
    if (isOurs) defineProperty(Document.prototype, 'modelContext', { get: getter });
    if (!hasFallback) witness({ kind: 'removed-name', detail: 'navigator.modelContext', source });
  });
}

/**
 * Hears page script look for `navigator.modelContext`, which the browser no longer has. A lookup gets as far as this
 * stand-in for the prototype's parent only if it has found nothing, and still finds nothing. It goes at WebMCP's first use.
 */
export function watchRemovedName(): void {
  if (!nativeContext()) return;
  const parent = Reflect.getPrototypeOf(Navigator.prototype);
  const standIn = new Proxy(Object.create(parent) as object, {
    has(target, key) {
      if (key === 'modelContext') guard(onNavigatorLookup);
      return key in target;
    },
    get(target, key, receiver): unknown {
      if (key === 'modelContext') guard(onNavigatorLookup);
      return Reflect.get(target, key, receiver);
    },
  });
  Reflect.setPrototypeOf(Navigator.prototype, standIn);
  onFirstUse(() => Reflect.setPrototypeOf(Navigator.prototype, parent));
}

function addressOf(url: string): string {
  return limitText(withoutQuery(url));
}

function asksToSignIn({ type, autocomplete }: HTMLInputElement): boolean {
  return type === 'password' || /\b(?:username|webauthn)\b/.test(autocomplete);
}

function* presentObstacles(): Generator<Obstacle> {
  const policy = (peek(document, 'permissionsPolicy') ?? peek(document, 'featurePolicy')) as PermissionsPolicy;
  if (isObject(policy) && policy.features().includes('tools') && !policy.allowsFeature('tools')) {
    yield { kind: 'forbidden', detail: 'tools' };
  }
  const requests = performance.getEntriesByType('resource') as PerformanceResourceTiming[];
  for (const { name, initiatorType, responseStatus: status } of requests) {
    if (status >= 400 && initiatorType === 'script') yield { kind: 'script-failed', detail: addressOf(name), status };
    else if (status === 401) yield { kind: 'unauthorized', detail: addressOf(name) };
  }
  const inputs = [...document.getElementsByTagName('input')];
  if (inputs.some((input) => asksToSignIn(input) && input.checkVisibility()))
    yield { kind: 'sign-in-form', detail: '' };
}

/** Logs what has changed since the last time, while the page has no tools. */
export function reportObstacles(): void {
  if (tools.size > 0 || window !== top) return;
  const found = [...witnessed, ...presentObstacles()];
  const latest = new Map([...new Map(found.map((one) => [obstacleKey(one), one]))].slice(0, DOCUMENT_OBSTACLES));
  for (const [key, { kind, detail }] of reported) {
    if (!latest.has(key)) emit({ type: 'obstacle', kind, detail, ended: true });
  }
  for (const [key, obstacle] of latest) {
    if (!reported.has(key) || reported.get(key)?.status !== obstacle.status) emit({ type: 'obstacle', ...obstacle });
  }
  reported = latest;
}
