import { refusalIn } from '../../../events/refusals.ts';
import { exposedContexts, nativeContext, slotOf } from '../contexts.ts';
import { callerSource, describeError } from '../errors.ts';
import { type Foreign, guard, hasMethod, isObject, listen, peek, Scoped } from '../guard.ts';
import { type Around, intercept, isWrapper, observe, type Observer, type Proceed, withWrapped } from '../intercept.ts';
import { now } from '../natives.ts';
import { emit, noteUse } from '../outbox.ts';
import { limitText } from '../snapshot.ts';
import { defineFrom, hasLibrarySchema, originsIn, readMembers } from './definition.ts';
import { checkAlias, reportDeprecated } from './deprecations.ts';
import { currentCall, execute } from './execute.ts';
import { explainChange, listedNow, relist } from './listing.ts';
import { rejectedForms } from './refused-forms.ts';
import { addTool, formBehind, formIndexOf, type RegisteredTool, removeTool, tools, unconfirmed } from './registry.ts';

/** True inside a runtime's own method, whose calls to an inner context are mirrors, not the page's doing. */
const insideRuntime = new Scoped<true>();

function isMirror(context: Foreign, descriptor: unknown): boolean {
  if (insideRuntime.current || isWrapper(peek(descriptor, 'execute'))) return true;
  // A wrapper may also mirror later, into a context that the page itself can no longer reach.
  if (exposedContexts().includes(context)) return false;
  const name = nameOf(descriptor);
  return [...unconfirmed, ...tools.values()].some((tool) => tool.ref.name === name && tool.context !== context);
}

/** The older runtimes answer a registration with `{ unregister }`. */
function watchHandle(tool: RegisteredTool, handle: Foreign): void {
  if (!Object.hasOwn(handle, 'unregister')) return;
  intercept(handle, 'unregister', (proceed) => {
    const result = insideRuntime.during(true, proceed);
    removeTool(tool, 'unregister was called', callerSource(), currentCall());
    return result;
  });
}

function onAbort(tool: RegisteredTool): void {
  explainChange(tool.context);
  // The runtimes from before getTools ignore the signal.
  if (hasMethod(tool.context, 'listTools') && !hasMethod(tool.context, 'getTools')) relist(tool.context);
  else removeTool(tool, 'Its signal was aborted', callerSource(), currentCall());
}

function nameOf(descriptor: unknown): string {
  return limitText(guard(() => String((peek(descriptor, 'name') as string | undefined) ?? '')) ?? '');
}

interface Registration extends Observer {
  /** What the runtime is handed in place of the page's descriptor. */
  observed: unknown;
}

function beginRegistration(context: Foreign, descriptor: unknown, options?: unknown): Registration {
  const signal = peek(options, 'signal');
  const source = callerSource();
  const [time, by] = [now(), currentCall()];
  noteUse();
  const alreadyRead = readMembers(descriptor, context === nativeContext());
  const members = Object.fromEntries(alreadyRead);
  const name = nameOf(members);
  const ref = { name, slot: slotOf(context) };
  const form = formBehind(context, name, members['description']);
  const exposedTo = guard(() => originsIn(options));
  const tool: RegisteredTool = { ref, context, definition: defineFrom(members), wrapped: true, form, exposedTo };

  const confirm = (handle?: unknown): void => {
    if (isObject(handle)) watchHandle(tool, handle);
    if (!unconfirmed.delete(tool)) return;
    if (hasLibrarySchema(members)) tool.definition = defineFrom(members, listedNow(context, name));
    explainChange(context);
    addTool(tool, form ? undefined : source, time, by);
    if (peek(signal, 'aborted')) onAbort(tool);
    else listen(signal, 'abort', () => onAbort(tool));
  };
  const refuse = (thrown: unknown): void => {
    // Aborting a registration in flight, as a component that unmounts does, is not a rejection.
    if (!unconfirmed.delete(tool) || (peek(signal, 'aborted') && thrown === peek(signal, 'reason'))) return;
    if (form) rejectedForms.set(form, name);
    const error = describeError(thrown);
    const place = form ? { formIndex: formIndexOf(form) } : { source };
    emit({ type: 'tool-rejected', ...ref, definition: tool.definition, error, refusal: refusalIn(error), ...place });
    listen(signal, 'abort', () => emit({ type: 'rejection-ended', ...ref, error }));
  };
  const onExecute: Around = (run, given) => {
    guard(confirm);
    return execute(tool, run, given, () => peek(descriptor, 'execute'));
  };
  const observed = isObject(descriptor) ? withWrapped(descriptor, 'execute', onExecute, alreadyRead) : descriptor;
  unconfirmed.add(tool);
  return { observed, returned: confirm, threw: refuse };
}

function register(proceed: Proceed, args: unknown[], context: Foreign): unknown {
  const [descriptor, options] = args;
  checkAlias();
  if (isMirror(context, descriptor)) return proceed();
  const registration = beginRegistration(context, descriptor, options);
  const given = args.map((arg, index) => (index === 0 ? registration.observed : arg));
  return observe(() => insideRuntime.during(true, () => proceed(given)), registration);
}

function unregister(proceed: Proceed, [target]: unknown[], context: Foreign): unknown {
  if (insideRuntime.current) return proceed();
  const source = callerSource();
  const name = typeof target === 'string' ? target : peek(target, 'name');
  const tool = [...tools.values()].find((live) => live.ref.name === name && live.ref.slot === slotOf(context));
  // A wrapper tidies up its mirror this way, with nothing for the page's author to change.
  if (exposedContexts().includes(context)) reportDeprecated('unregisterTool', source);
  const result = insideRuntime.during(true, proceed);
  if (tool && exposedContexts().includes(context)) removeTool(tool, 'unregisterTool was called', source, currentCall());
  return result;
}

/** The first drafts' way to replace all of a page's tools at once. */
function provide(proceed: Proceed, [provided, ...rest]: unknown[], context: Foreign): unknown {
  if (insideRuntime.current) return proceed();
  reportDeprecated('provideContext', callerSource());
  relist(context);
  const descriptors = peek(provided, 'tools');
  if (!Array.isArray(descriptors) || !isObject(provided)) return proceed();
  const registrations = descriptors.map((descriptor) => beginRegistration(context, descriptor));
  const given = [{ ...provided, tools: registrations.map(({ observed }) => observed) }, ...rest];
  return observe(() => insideRuntime.during(true, () => proceed(given)), {
    returned: () => registrations.forEach((registration) => registration.returned(undefined)),
    threw: (error) => registrations.forEach((registration) => registration.threw(error)),
  });
}

function clear(proceed: Proceed, _args: unknown[], context: Foreign): unknown {
  if (!insideRuntime.current && exposedContexts().includes(context)) reportDeprecated('clearContext', callerSource());
  relist(context);
  return proceed();
}

/** Returns false if the context's registrations cannot be observed. */
export function wrapRegistration(context: object): boolean {
  intercept(context, 'unregisterTool', unregister);
  intercept(context, 'provideContext', provide);
  intercept(context, 'clearContext', clear);
  return intercept(context, 'registerTool', register);
}
