import type { ToolRef } from '../../events/events.ts';
import { type Foreign, guard, hasMethod, isObject, peek } from './guard.ts';
import { type AnyFunction, ownFunction, unwrap } from './intercept.ts';
import { apply, getOwnPropertyDescriptor } from './natives.ts';

function isNativeCode(method: AnyFunction | undefined): boolean {
  const code = method ? Function.prototype.toString.call(unwrap(method)) : '';
  // A bound function or a proxy also prints as native code, but with no name.
  return /^function [\w ]+\(\) \{ \[native code\] \}$/.test(code);
}

/** Polyfills may shadow or delete the browser's getter, so it is kept from when it is first there. */
let nativeGetter: AnyFunction | undefined;

/** Gives the prototype of the browser's own context, the first time that the document has one. */
export function findNativePrototype(): unknown {
  const getter = ownFunction(Document.prototype, 'modelContext', 'get');
  if (nativeGetter || !isNativeCode(getter)) return undefined;
  nativeGetter = getter;
  return peek(peek(window, 'ModelContext'), 'prototype');
}

export function nativeContext(): Foreign | undefined {
  const context = guard(() => nativeGetter && apply(nativeGetter, document, []));
  return isObject(context) ? context : undefined;
}

/** The contexts that page script can reach: the document's, then the navigator's if that is another. */
export function exposedContexts(): Foreign[] {
  const onDocument = peek(document, 'modelContext');
  // Beside a document context, a getter on navigator is an alias that prints a deprecation warning when read.
  const onNavigator: unknown = isObject(onDocument)
    ? getOwnPropertyDescriptor(navigator, 'modelContext')?.value
    : peek(navigator, 'modelContext');
  return [...new Set([onDocument, onNavigator])].filter(isContext);
}

/** An element with the id `modelContext` is not one. */
function isContext(value: unknown): value is Foreign {
  const methods = ['registerTool', 'provideContext', 'getTools', 'listTools', 'getResources'];
  return methods.some((name) => hasMethod(value, name));
}

export function slotOf(context: Foreign): ToolRef['slot'] {
  // The usual case, and every call asks.
  if (!Object.hasOwn(navigator, 'modelContext')) return undefined;
  const [onDocument, onNavigator] = exposedContexts();
  if (!onNavigator || peek(onNavigator, 'native') === onDocument) return undefined;
  return context === onNavigator || context === peek(onNavigator, 'native') ? 'navigator' : undefined;
}

function baseName(context: Foreign): string {
  if (context === nativeContext()) return 'native';
  if (peek(context, '__isBrowserMcpServer') || peek(context, 'server') || peek(window, '__mcpBridge')) {
    return peek(context, 'native') === nativeContext() && nativeGetter ? '@mcp-b/global over native' : '@mcp-b/global';
  }
  if (peek(context, '__isWebMCPPolyfill')) return '@mcp-b/webmcp-polyfill';
  if (peek(window, '__webmcp_registered_tools')) return 'Chrome Labs polyfill';
  return hasMethod(context, 'waitForToolsUntil') ? '@w3c/webmcp-polyfill' : 'polyfill';
}

/** For display only. Behaviour always follows what a context can do. */
export function runtimeName(context: Foreign): string {
  return hasMethod(context, 'getResources') ? `${baseName(context)} with Edge resources` : baseName(context);
}

/** Runtimes list the tools of same-origin frames too, and each of those frames has its own hook. */
export function isElsewhere(listed: unknown): boolean {
  const owner = peek(listed, 'window') ?? peek(listed, 'source');
  return isObject(owner) && (owner as unknown) !== window && guard(() => owner['window'] === owner) === true;
}
