import type { Source } from '../../../common/stack.ts';
import { clip } from '../../../common/text.ts';
import { toolKey } from '../../../events/digest.ts';
import type { BodyOf, ToolRef } from '../../../events/events.ts';
import { limitList } from '../../../events/limits.ts';
import type { Snapshot } from '../../../events/values.ts';
import { nativeContext } from '../contexts.ts';
import { type Foreign, peek } from '../guard.ts';
import { emit, noteToolCount } from '../outbox.ts';

export interface RegisteredTool {
  ref: ToolRef;
  /** The context that holds it, through which it is run. */
  context: Foreign;
  definition: Snapshot;
  /** Its `execute` is wrapped. Otherwise it was found by listing. */
  wrapped: boolean;
  form?: HTMLFormElement;
  exposedTo?: string[];
}

export const tools = new Map<string, RegisteredTool>();
/** Registrations that the runtime has not answered yet. */
export const unconfirmed = new Set<RegisteredTool>();

const PASSWORD = 'input[name]:is([type=password], [autocomplete*=password], [autocomplete~=one-time-code])';
const UNNAMED = `:is(input, select, textarea):not(:disabled, [readonly], [hidden], [name]:not([name='']))`;
const UNNAMED_CONTROLS = 20;

/** Whether a control is of a type that an agent can be asked to fill. */
export function takesInput(control: Element): boolean {
  return !/^(hidden|file|submit|button|reset|image)$/i.test(control.getAttribute('type') ?? '');
}

function startTag(control: Element): string {
  const attributes = ['type', 'id', 'placeholder'].filter((name) => control.hasAttribute(name));
  const written = attributes.map((name) => ` ${name}="${clip(control.getAttribute(name) ?? '', 40)}"`);
  return `<${control.localName}${written.join('')}>`;
}

function describeForm(form: HTMLFormElement): Partial<Omit<BodyOf<'tool-added'>, 'type'>> {
  return {
    form: true,
    waitsForPerson: formAttribute(form, 'toolautosubmit') === null || undefined,
    unnamed: limitList(controlsOf(form, UNNAMED).filter(takesInput).map(startTag), UNNAMED_CONTROLS),
    passwords: limitList(controlsOf(form, PASSWORD).map(({ name }) => clip(name))),
  };
}

export function addTool(tool: RegisteredTool, source?: Source, time?: number, by?: number): void {
  const { ref, definition, exposedTo, form, wrapped } = tool;
  tools.set(toolKey(ref), tool);
  noteToolCount(tools.size);
  const details = form ? describeForm(form) : { late: !wrapped || undefined };
  emit({ type: 'tool-added', ...details, ...ref, definition, exposedTo, source, time, by });
}

export function isLive(tool: RegisteredTool): boolean {
  return tools.get(toolKey(tool.ref)) === tool;
}

export function removeTool(tool: RegisteredTool, reason: string, source?: Source, by?: number): void {
  if (!isLive(tool)) return;
  tools.delete(toolKey(tool.ref));
  emit({ type: 'tool-removed', ...tool.ref, reason, source, by });
  noteToolCount(tools.size);
}

/** The form that declares a tool of this name, in the document or an open shadow root. */
export function findForm(name: string, searchShadows = false): HTMLFormElement | undefined {
  const selector = `form[toolname="${CSS.escape(name)}"][tooldescription]`;
  const roots: ParentNode[] = [document];
  for (const root of roots) {
    const form = root.querySelector<HTMLFormElement>(selector);
    if (form || !searchShadows) return form ?? undefined;
    for (const element of root.querySelectorAll('*')) if (element.shadowRoot) roots.push(element.shadowRoot);
  }
  return undefined;
}

/** Which of the forms with its `toolname` this is. */
export function formIndexOf(form: HTMLFormElement): number {
  const selector = `form[toolname="${CSS.escape(formAttribute(form, 'toolname') ?? '')}"]`;
  return Math.max([...document.querySelectorAll(selector)].indexOf(form), 0);
}

// A control named `getAttribute`, `elements` or `getRootNode` would shadow the form's own member.

export function formAttribute(form: HTMLFormElement, name: string): string | null {
  return Element.prototype.getAttribute.call(form, name);
}

export function controlsOf(form: HTMLFormElement, selector: string): HTMLInputElement[] {
  const elements = [...Reflect.get(HTMLFormElement.prototype, 'elements', form)] as HTMLInputElement[];
  return elements.filter((element) => element.matches(selector));
}

export function rootOf(form: HTMLFormElement): Node {
  return Node.prototype.getRootNode.call(form);
}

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

let seenMarkup = '';

/** True once after each change to the forms that declare a tool. A runtime that only lists them announces none. */
export function haveFormsChanged(): boolean {
  const forms = [...document.querySelectorAll('form[toolname]')];
  const markup = forms.map((form) => Reflect.get(Element.prototype, 'outerHTML', form)).join('');
  const isChanged = markup !== seenMarkup;
  seenMarkup = markup;
  return isChanged;
}
