import type { Source } from '../../../common/stack.ts';
import { exposedContexts, nativeContext } from '../contexts.ts';
import { callerSource } from '../errors.ts';
import type { Foreign } from '../guard.ts';
import { type AnyFunction, isWrapper, wrap } from '../intercept.ts';
import { defineProperty, getOwnPropertyDescriptor } from '../natives.ts';
import { emit } from '../outbox.ts';

// What a polyfill still allows, and the browser's own WebMCP does not.

const reported = new Set<string>();
/** Page script last took the context from `navigator`, and not from `document`. */
let isByNavigator = false;
let hasPassedObject = false;

export function reportDeprecated(api: string, source: Source | undefined): void {
  if (!reported.has(api)) emit({ type: 'deprecated', api, source });
  reported.add(api);
}

/** Both names give one object, so only a polyfill that defines them with getters shows which a page used. */
export function watchAlias(): void {
  const holders = [Document.prototype, navigator];
  const getters = holders.map((holder): unknown =>
    Reflect.get(getOwnPropertyDescriptor(holder, 'modelContext') ?? {}, 'get'),
  );
  if (nativeContext() || getters.some((get) => !get || isWrapper(get))) return;
  holders.forEach((holder, index) => {
    const get = wrap(getters[index] as AnyFunction, (proceed) => {
      const context = proceed();
      isByNavigator = holder === navigator;
      return context;
    });
    defineProperty(holder, 'modelContext', { get });
  });
}

/** Must come before the hook itself looks at `document.modelContext`. */
export function checkAlias(): void {
  if (isByNavigator) reportDeprecated('navigator.modelContext', callerSource());
}

/** A page that has tried an object first only falls back to text. Code typed in the console has no source. */
export function checkInputForm(context: Foreign, input: unknown, source: Source | undefined): void {
  if (typeof input !== 'string') hasPassedObject = true;
  else if (source && !hasPassedObject && context !== nativeContext() && exposedContexts().includes(context)) {
    reportDeprecated('executeTool', source);
  }
}
