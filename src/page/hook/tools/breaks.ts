import { BREAK_EVENT, type BreakRequest, type ConsoleUtilities } from '../../../events/breaks.ts';
import { toolKey } from '../../../events/digest.ts';
import { guard, later, listen, peek } from '../guard.ts';
import type { Proceed } from '../intercept.ts';
import { type RegisteredTool, rootOf, tools } from './registry.ts';

// DevTools' `debug` stops in every function made from the same code, and a library makes all its tools' handlers so.
// The breakpoint is therefore set only for the moment in which this tool's handler is entered.

/** By tool. */
export const breakRequests = new Map<string, ConsoleUtilities>();

/** Returns what removes the breakpoints again. */
function breakIn(handlers: unknown[], { debug, undebug }: ConsoleUtilities): () => void {
  for (const handler of handlers) guard(() => debug(handler));
  return () => handlers.forEach((handler) => guard(() => undebug(handler)));
}

/** `proceed`, made to pause on entering the tool's handler if that was asked for. */
export function pausingIfAsked(tool: RegisteredTool, proceed: Proceed, handler: () => unknown): Proceed {
  const utilities = breakRequests.size > 0 && !tool.form ? breakRequests.get(toolKey(tool.ref)) : undefined;
  if (!utilities) return proceed;
  breakRequests.delete(toolKey(tool.ref));
  return (args) => {
    const release = breakIn([handler()], utilities);
    try {
      return proceed(args);
    } finally {
      release();
    }
  };
}

/** A form's handlers are its submit listeners. Those that capture are the runtime's and ours. */
function pauseSubmission(event: Event): void {
  for (const [key, utilities] of breakRequests) {
    if (tools.get(key)?.form !== event.target || peek(event, 'agentInvoked') === false) continue;
    breakRequests.delete(key);
    const listeners = event.composedPath().flatMap((target) => utilities.getEventListeners(target)['submit'] ?? []);
    const handlers = listeners.filter(({ useCapture }) => !useCapture).map(({ listener }) => listener);
    later(breakIn(handlers, utilities), 0);
  }
}

export function watchBreakRequests(): void {
  listen(document, BREAK_EVENT, (event) => {
    const request = (event as CustomEvent<BreakRequest>).detail;
    const { key, utilities } = request;
    const tool = tools.get(key);
    breakRequests.delete(key);
    if (!utilities || !tool) return;
    breakRequests.set(key, utilities);
    if (tool.form) listen(rootOf(tool.form), 'submit', pauseSubmission);
    request.isTaken = true;
  });
}
