import { TOOL_NAME } from '../../../events/limits.ts';
import { FORM_UNLISTED, refusalIn } from '../../../events/refusals.ts';
import type { ErrorInfo } from '../../../events/values.ts';
import { exposedContexts, nativeContext } from '../contexts.ts';
import { describeError } from '../errors.ts';
import { pause, peek } from '../guard.ts';
import { elapsed } from '../natives.ts';
import { emit } from '../outbox.ts';
import { limitText } from '../snapshot.ts';
import { defineFrom } from './definition.ts';
import { finishListing, listOwnTools } from './listing.ts';
import { formAttribute, formIndexOf, tools } from './registry.ts';

// A runtime passes over a faulty form without a word, so the reason is worked out here.

/** Time for a runtime to notice a new form. */
const GRACE_MS = 400;
const LONG_GRACE_MS = 10_000;
const INSECURE = { name: 'SecurityError', message: 'This document is not a secure context, so it has no WebMCP.' };

const suspects = new WeakMap<HTMLFormElement, { fault: string; since: number; reported: boolean }>();

/** Forms that a polyfill tried to register and rejected, which have their row already, with the name they had. */
export const rejectedForms = new WeakMap<HTMLFormElement, string>();

/** Why a form is no tool, or undefined if there is nothing to report. */
function faultOf(form: HTMLFormElement, name: string): string | undefined {
  const holder = [...tools.values()].find((tool) => tool.ref.name === name);
  if (holder?.form === form || rejectedForms.get(form) === name) return undefined;
  if (formAttribute(form, 'tooldescription') === null) return 'The form has no tooldescription attribute.';
  if (holder) return 'Another tool already has the form’s toolname.';
  if (!TOOL_NAME.test(name)) return 'A form’s toolname takes 1 to 128 letters, digits, “_”, “-” or “.”.';
  return FORM_UNLISTED;
}

/** Why no form of this document can be a tool, if that is so. */
function obstacleIn(refusal: unknown): ErrorInfo | undefined {
  if (refusal === undefined) return isSecureContext || exposedContexts().length > 0 ? undefined : INSECURE;
  const { name, message } = describeError(refusal);
  return { name, message };
}

/** Gives false if it is too early to say. */
async function report(form: HTMLFormElement, name: string, message: string, since: number): Promise<boolean> {
  // The browser answers from another process, so the registry can lag behind it.
  const native = nativeContext();
  let refusal: unknown;
  const listed = native ? await listOwnTools(native).catch((error: unknown) => void (refusal = error)) : [];
  await finishListing();
  const isListed = listed?.some((entry) => peek(entry, 'name') === name);
  if (faultOf(form, name) !== message || (isListed && !tools.has(`/${name}`))) return false;
  const isSound = message === FORM_UNLISTED;
  const obstacle = isSound ? obstacleIn(refusal) : undefined;
  // A runtime that has form tools lists a sound form in the end, however slow the machine.
  const isExpected = isSound && !obstacle && 'agentInvoked' in SubmitEvent.prototype;
  if (isExpected && elapsed() - since < LONG_GRACE_MS) return false;
  const definition = defineFrom({ description: formAttribute(form, 'tooldescription') });
  const error = obstacle ?? { name: '', message };
  emit({ type: 'tool-rejected', name, definition, error, refusal: refusalIn(error), formIndex: formIndexOf(form) });
  return true;
}

/** Reports, once for each fault, the forms that declare a tool and have not become one. */
export async function findRefusedForms(): Promise<void> {
  const reports: Promise<unknown>[] = [];
  if (document.readyState === 'loading' || (isSecureContext && exposedContexts().length === 0)) return;
  for (const form of document.querySelectorAll<HTMLFormElement>('form[toolname]')) {
    const name = limitText(formAttribute(form, 'toolname') ?? '');
    const message = faultOf(form, name);
    const fault = `${name} ${message}`;
    const suspect = suspects.get(form);
    if (!message) suspects.delete(form);
    else if (suspect?.fault !== fault) suspects.set(form, { fault, since: elapsed(), reported: false });
    else if (!suspect.reported && elapsed() - suspect.since >= GRACE_MS) {
      suspect.reported = true;
      reports.push(report(form, name, message, suspect.since).then((isReported) => (suspect.reported = isReported)));
    }
  }
  await Promise.all(reports);
}

export async function judgeSuspectForms(): Promise<void> {
  if (![...document.forms].some((form) => suspects.get(form)?.reported === false)) return;
  await pause(GRACE_MS + 1);
  await findRefusedForms();
}
