// What the browser saw that can keep a page from having tools.
import { sourceOfStack } from '../../common/stack.ts';
import { headlineOf, withoutQuery } from '../../common/text.ts';
import { DOCUMENT_OBSTACLES, obstacleKey } from '../../events/digest.ts';
import type { Obstacle } from '../../events/events.ts';
import { nativeContext } from './contexts.ts';
import { callerSource, describeError, uncaughtIn } from './errors.ts';
import { isObject, listen, peek, soon } from './guard.ts';
import { hearLookups, wrapOwn } from './intercept.ts';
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

function onError(event: Event): void {
  if (event.target instanceof HTMLScriptElement)
    witness({ kind: 'script-failed', detail: addressOf(event.target.src) });
  const uncaught = tools.size === 0 && uncaughtIn(event);
  if (!uncaught) return;
  const error = describeError(uncaught.thrown);
  const source = sourceOfStack(error.stack ?? '') ?? uncaught.place;
  witness({ kind: 'threw', detail: limitText(headlineOf(error)), source });
}

export function watchErrors(): void {
  for (const type of ['error', 'unhandledrejection']) listen(window, type, onError);
}

/** Code that goes straight on to `document.modelContext` has a fallback, and is not to blame. */
function onNavigatorLookup(): void {
  const source = callerSource();
  if (!source) return;
  let hasFallback = false;
  const unwrap = wrapOwn(Document.prototype, 'modelContext', 'get', (proceed) => {
    hasFallback = true;
    return proceed();
  });
  if (!unwrap) return;
  soon(() => {
    unwrap();
    if (!hasFallback) witness({ kind: 'removed-name', detail: 'navigator.modelContext', source });
  });
}

/** Until WebMCP's first use, hears page script look for `navigator.modelContext`, which the browser no longer has. */
export function watchRemovedName(): void {
  if (nativeContext()) onFirstUse(hearLookups(Navigator.prototype, onNavigatorLookup));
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
