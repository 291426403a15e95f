import { nativeContext } from '../contexts.ts';
import { type Foreign, guard, later, listen, peek } from '../guard.ts';
import { intercept, observe } from '../intercept.ts';
import { NativePromise, parse } from '../natives.ts';
import { emit } from '../outbox.ts';
import { snapshot } from '../snapshot.ts';
import { CallRecorder } from './call.ts';
import { findInvocation } from './invocation.ts';
import { controlsOf, findForm, formAttribute, takesInput, tools } from './registry.ts';

// The browser's form tools have no execute to wrap, so their calls are pieced together from DOM events.
// With toolautosubmit, `submit` or `invalid` comes before `toolactivated`; without, after.

interface FormCall {
  call: CallRecorder;
  /** The caller is page script or the panel, whose promise tells the outcome best. */
  watched: boolean;
  activated: boolean;
  answered: boolean;
}

const NAMED = ':is(input, select, textarea)[name]';

const calls = new Map<HTMLFormElement, FormCall>();
const submissions = new WeakSet<Event>();

/** FormData would fire the page's `formdata` listeners. */
function readFields(form: HTMLFormElement): Record<string, unknown> {
  const controls = controlsOf(form, `${NAMED}:not(:disabled, [readonly], [type=password])`).filter(takesInput);
  const entries = controls.flatMap((control): [string, unknown][] => {
    const { name, type, value, checked, valueAsNumber } = control;
    if (type === 'checkbox') {
      const group = controls.filter((other) => other.name === name);
      return [[name, group.length > 1 ? group.filter((box) => box.checked).map((box) => box.value) : checked]];
    }
    if (control instanceof HTMLSelectElement && type === 'select-multiple') {
      return [[name, [...control.selectedOptions].map((option) => option.value)]];
    }
    if (value === '' || (type === 'radio' && !checked)) return [];
    return [[name, type === 'number' || type === 'range' ? valueAsNumber : value]];
  });
  return Object.fromEntries(entries);
}

function isActive(form: HTMLFormElement): boolean {
  return guard(() => Element.prototype.matches.call(form, ':tool-form-active')) === true;
}

function begin(form: HTMLFormElement): FormCall {
  const name = formAttribute(form, 'toolname') ?? '';
  const invocation = findInvocation(name);
  const call =
    invocation?.claim() ??
    new CallRecorder({ name, caller: 'agent', input: snapshot(readFields(form)), fromFields: true });
  const formCall = { call, watched: invocation !== undefined, activated: false, answered: false };
  calls.get(form)?.call.replaced();
  calls.set(form, formCall);
  return formCall;
}

function pending(form: unknown): FormCall | undefined {
  const formCall = calls.get(form as HTMLFormElement);
  return formCall?.call.status ? undefined : formCall;
}

function fail({ call, watched }: FormCall, message: string): void {
  if (!watched) call.threw({ name: 'UnknownError', message });
}

function formNamedBy(event: Event): HTMLFormElement | undefined {
  const name = String(peek(event, 'toolName'));
  const tool = tools.get(`/${name}`);
  return !event.isTrusted || tool?.wrapped ? undefined : (tool?.form ?? findForm(name));
}

function onActivated(event: Event): void {
  const form = formNamedBy(event);
  if (!form) return;
  const earlier = calls.get(form);
  const formCall = earlier?.activated === false ? earlier : begin(form);
  formCall.activated = true;
  if (formCall === earlier) return;
  if (isActive(form)) formCall.call.setWaiting(true);
  else fail(formCall, 'The browser refused the input: it does not fit the form’s fields.');
}

function onInvalid(event: Event): void {
  const form = peek(event.target, 'form');
  if (!(form instanceof HTMLFormElement) || !isActive(form) || calls.get(form)?.activated === false) return;
  // A person who submits a waiting form can mend it and try again.
  if (formAttribute(form, 'toolautosubmit') === null) return;
  const faults = controlsOf(form, `${NAMED}:invalid`);
  const reasons = faults.map((control) => `${control.name}: ${control.validationMessage}`);
  fail(begin(form), `Form validation failed: ${reasons.join(' ')}`);
}

/** The page's listener may run before ours or stop it, so `respondWith` can be the first news of a submission. */
function noteSubmission(event: Event): void {
  const form = event.target;
  if (submissions.has(event) || !(form instanceof HTMLFormElement) || !peek(event, 'agentInvoked')) return;
  if (tools.get(`/${formAttribute(form, 'toolname')}`)?.wrapped) return;
  const waiting = pending(form);
  const formCall = waiting && !waiting.answered ? waiting : begin(form);
  submissions.add(event);
  formCall.call.submission = event;
  formCall.call.setWaiting(false);
  later(() => {
    if (formCall.answered) return;
    if (!event.defaultPrevented) formCall.call.returned(null);
    else fail(formCall, 'The submit handler called preventDefault() without respondWith().');
  }, 0);
}

function onRespond(event: Event, response: unknown): void {
  noteSubmission(event);
  const formCall = pending(event.target);
  if (!formCall) return;
  formCall.answered = true;
  const { call, watched } = formCall;
  const observer = {
    returned: (result: unknown) => call.returned(result, !watched),
    threw: (error: unknown) => call.toolThrew(error),
  };
  observe(() => NativePromise.resolve(response), observer, true);
}

/** The browser drops a waiting call when its form is reset, changed or removed. */
function failAbandoned(): void {
  for (const [form, formCall] of calls) {
    if (formCall.call.status && !form.isConnected) calls.delete(form);
    if (formCall.call.status || formCall.answered || isActive(form)) continue;
    fail(formCall, 'The form was reset, changed or removed before it was submitted.');
  }
}

function onReset(): void {
  if (calls.size > 0) later(failAbandoned, 0);
}

/** These events do not leave a shadow root, so each root that holds a form tool needs its own listeners. */
export function watchFormEvents(root: EventTarget): void {
  listen(root, 'reset', onReset);
  listen(root, 'invalid', onInvalid);
  listen(root, 'submit', noteSubmission);
}

export function watchNativeForms(context: Foreign): void {
  // Chromium 150 fires these on the window.
  for (const target of [context, window]) {
    listen(target, 'toolactivated', onActivated);
    listen(target, 'toolcancel', (event) => pending(formNamedBy(event))?.call.cancelled());
  }
  listen(context, 'toolchange', failAbandoned);
  watchFormEvents(window);
  intercept(SubmitEvent.prototype, 'respondWith', (proceed, [response], event) => {
    const result = proceed();
    if (event instanceof Event) onRespond(event, response);
    return result;
  });
}

/** When a call's page is left, the browser answers its agent with a list of the next page's JSON-LD blocks that parse. */
export function reportPageData(): void {
  if (!nativeContext()) return;
  if (document.readyState === 'loading') return void listen(document, 'DOMContentLoaded', reportPageData);
  const scripts = [...document.querySelectorAll('script')].filter(({ type }) => type === 'application/ld+json');
  const blocks = scripts.map((script) => guard((): unknown => parse(script.textContent)));
  emit({ type: 'page-data', value: snapshot(blocks.filter((block) => block !== undefined)) });
}
