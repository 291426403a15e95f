import { nativeContext } from '../contexts.ts';
import { type Foreign, peek } from '../guard.ts';
import { apply, nativeAddListener } from '../natives.ts';
import type { Call } from './call.ts';
import { findForm, formAttribute, rootOf, type Tool } from './registry.ts';

// A polyfill makes tools of forms in one of two ways: it registers each like any other tool, or it finds them when listed.

/** The browser makes the tools of this context's forms, and a registration of the same name is a rival. */
export function hasNativeForms(context: Foreign): boolean {
  const native = nativeContext();
  return native !== undefined && (context === native || peek(context, 'native') === native);
}

/** The form that a registration stands for. A tool that only shares its name has another description. */
export function formBehind(context: Foreign, name: string, description: unknown): HTMLFormElement | undefined {
  const form = hasNativeForms(context) || typeof description !== 'string' ? undefined : findForm(name);
  return form && formAttribute(form, 'tooldescription')?.trim() === String(description).trim() ? form : undefined;
}

/** By form: the calls that wait for the person to submit it. */
const waiting = new WeakMap<EventTarget, Call[]>();

function onSubmit({ target }: Event): void {
  for (const call of (target && waiting.get(target)?.splice(0)) ?? []) call.setWaiting(false);
}

export function awaitSubmission({ form, context }: Tool, call: Call): void {
  if (!form || hasNativeForms(context) || formAttribute(form, 'toolautosubmit') !== null) return;
  call.setWaiting(true);
  waiting.set(form, [...(waiting.get(form) ?? []).filter(({ status }) => !status), call]);
  apply(nativeAddListener, rootOf(form), ['submit', onSubmit, { capture: true, passive: true }]);
}

let seenMarkup = '';

/** True once after each change to the forms that declare a tool. A runtime that only lists them announces none. */
export function haveFormsChanged(): boolean {
  const forms = [...document.querySelectorAll('form[toolname]')];
  const markup = forms.map((form) => Reflect.get(Element.prototype, 'outerHTML', form)).join('');
  const isChanged = markup !== seenMarkup;
  seenMarkup = markup;
  return isChanged;
}
