import type { Source } from '../../../common/stack.ts';
import { exposedContexts, nativeContext } from '../contexts.ts';
import { callerSource } from '../errors.ts';
import type { Foreign } from '../guard.ts';
import { ownFunction, wrapOwn } from '../intercept.ts';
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
  if (nativeContext() || !holders.every((holder) => ownFunction(holder, 'modelContext', 'get'))) return;
  for (const holder of holders) {
    wrapOwn(holder, 'modelContext', 'get', (proceed) => {
      const context = proceed();
      isByNavigator = holder === navigator;
      return context;
    });
  }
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
