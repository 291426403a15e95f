import { FORM_UNLISTED } from '../../../events/refusals.ts';
import { exposedContexts, nativeContext } from '../contexts.ts';
import { pause, peek } from '../guard.ts';
import { elapsed } from '../natives.ts';
import { emit } from '../outbox.ts';
import { limitText } from '../snapshot.ts';
import { defineFrom } from './definition.ts';
import { listOwnTools } from './listing.ts';
import { formAttribute, tools } from './registry.ts';

// A runtime passes over a faulty form without a word, so the reason is worked out here.

/** Time for a runtime to notice a new form. */
const GRACE_MS = 400;
const TOOL_NAME = /^[\w.-]{1,128}$/;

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

async function report(form: HTMLFormElement, name: string, message: string): Promise<void> {
  // The browser answers from another process, so the registry can lag behind it.
  const native = nativeContext();
  const listed = native ? await listOwnTools(native).catch(() => []) : [];
  const isListed = listed.some((entry) => peek(entry, 'name') === name);
  if (faultOf(form, name) !== message || (isListed && !tools.has(`/${name}`))) return;
  const definition = defineFrom({ description: formAttribute(form, 'tooldescription') });
  emit({ type: 'tool-rejected', name, definition, error: { name: '', message } });
}

/** Reports, once for each fault, the forms that declare a tool and have not become one. */
export async function findRefusedForms(): Promise<void> {
  const reports: Promise<void>[] = [];
  if (document.readyState === 'loading' || exposedContexts().length === 0) return;
  for (const form of document.querySelectorAll<HTMLFormElement>('form[toolname]')) {
    const name = limitText(formAttribute(form, 'toolname') ?? '');
    const message = faultOf(form, name);
    const fault = `${name} ${message}`;
    const suspect = suspects.get(form);
    if (!message) suspects.delete(form);
    else if (suspect?.fault !== fault) suspects.set(form, { fault, since: elapsed(), reported: false });
    else if (!suspect.reported && elapsed() - suspect.since >= GRACE_MS) {
      suspect.reported = true;
      reports.push(report(form, name, message));
    }
  }
  await Promise.all(reports);
}

export async function judgeSuspectForms(): Promise<void> {
  if (![...document.forms].some((form) => suspects.get(form)?.reported === false)) return;
  await pause(GRACE_MS + 1);
  await findRefusedForms();
}
