import { hasSecretName } from '../../../common/secret-names.ts';
import { clip } from '../../../common/text.ts';
import { isElement, pageRoots, type Root, topDocument } from './roots.ts';

// Reads what a person sees: text as the browser lays it out, and the values of fields.

type Field = HTMLInputElement | HTMLSelectElement | HTMLTextAreaElement;

export type Fields = Map<Field, string>;

export interface ScreenReading {
  text: string;
  /** The fields and the canvases. */
  controls: Element[];
  fields: Fields;
}

const CONTROLS = 'input:not([type=hidden]), select, textarea, canvas';
const SECRET_AUTOCOMPLETE = /password|one-time-code|\bcc-/i;
const NAME_LENGTH = 60;

/** A "show password" button makes one an ordinary field. */
const passwordFields = new WeakSet<Field>();

export function isShown(element: Element): boolean {
  if (element.checkVisibility({ visibilityProperty: true })) return true;
  const parent = element.parentElement ?? (element.parentNode as ShadowRoot | null)?.host;
  return getComputedStyle(element).display === 'contents' && !!parent && isShown(parent);
}

/** The browser counts these as text on the page: what is transparent, and what is there for screen readers alone. */
export function isDisguised(node: Node): boolean {
  if (!isElement(node) || !node.checkVisibility()) return false;
  const { width, height } = node.getBoundingClientRect();
  return (width > 0 && width <= 1 && height <= 1) || !node.checkVisibility({ opacityProperty: true });
}

/** For an element that is not drawn, `innerText` would give all its text. */
function textOf(node: Node): string {
  if (!isElement(node)) return node.nodeType === Node.TEXT_NODE ? (node.nodeValue ?? '').replace(/\s+/g, ' ') : '';
  if (node.checkVisibility()) return (node as Partial<HTMLElement>).innerText ?? node.textContent;
  return isShown(node) ? [...node.childNodes].map(textOf).join('\n') : '';
}

/** The nodes at the top of a root, if it is on show. */
function contentOf(root: Root): Node[] {
  const holder = 'host' in root && root.nodeType !== Node.DOCUMENT_NODE ? root.host : undefined;
  if (holder) return isShown(holder) ? [...root.childNodes].filter((node) => !isDisguised(node)) : [];
  const { body, defaultView } = root as Partial<Document>;
  return body && defaultView && (!defaultView.frameElement || isShown(defaultView.frameElement)) ? [body] : [];
}

function valueOf(field: Field): string {
  const { type, value, checked } = field as HTMLInputElement;
  if (type === 'password') passwordFields.add(field);
  if (type === 'checkbox' || type === 'radio') return checked ? 'checked' : '';
  if (field.localName !== 'select') return value;
  return Array.from((field as HTMLSelectElement).selectedOptions, ({ label }) => label).join(', ');
}

export function holdsControls(node: Node): boolean {
  return isElement(node) && (node.matches(CONTROLS) || node.querySelector(CONTROLS) !== null);
}

/** Finding the controls costs half as much as the text does, so they can be those of an earlier reading. */
export function readControls(roots: Root[], known?: Element[]): Omit<ScreenReading, 'text'> {
  const controls =
    known?.filter(({ isConnected }) => isConnected) ?? roots.flatMap((root) => [...root.querySelectorAll(CONTROLS)]);
  const fields = controls.filter((element): element is Field => element.localName !== 'canvas');
  return { controls, fields: new Map(fields.map((field) => [field, valueOf(field)])) };
}

export function readPage(roots: Root[], known?: Element[]): ScreenReading {
  return { text: roots.flatMap(contentOf).map(textOf).join('\n'), ...readControls(roots, known) };
}

/** Setting a field's value is no mutation. */
export function haveFieldsChanged({ fields }: ScreenReading): boolean {
  for (const [field, value] of fields) if (valueOf(field) !== value) return true;
  return false;
}

function tidy(line: string): string {
  return line.replace(/\s+/g, ' ').trim();
}

export function linesOf(text: string): string[] {
  return text.split('\n').map(tidy).filter(Boolean);
}

/** Such as "Quantity: 2". A secret's value is left out. */
function fieldLine(field: Field, value: string): string {
  const label = [...(field.labels?.[0]?.childNodes ?? [])].filter((node) => !node.contains(field));
  const attributes = ['aria-label', 'placeholder', 'name', 'id'].map((name) => field.getAttribute(name) ?? '');
  const names = [label.map((node) => node.textContent).join(''), ...attributes].map(tidy).filter(Boolean);
  const isMasked = /disc|circle|square/.test(getComputedStyle(field).getPropertyValue('-webkit-text-security'));
  const isMarked = passwordFields.has(field) || SECRET_AUTOCOMPLETE.test(field.getAttribute('autocomplete') ?? '');
  const isSecret = isMasked || isMarked || names.some(hasSecretName);
  const name = clip((names[0] ?? field.localName).replace(/:$/, ''), NAME_LENGTH);
  return `${name}: ${isSecret ? '(not recorded)' : tidy(value)}`;
}

/** The page's lines, and then its fields that have a value. */
export function wholePageText(): string {
  const { text, fields } = readPage(pageRoots() ?? [topDocument()]);
  const filled = [...fields].filter(([field, value]) => value && isShown(field));
  return [...linesOf(text), ...filled.map(([field, value]) => fieldLine(field, value))].join('\n');
}

export interface LineChanges {
  added: string[];
  removed: string[];
}

export function fieldChanges(before: ScreenReading, after: ScreenReading): Map<Field, LineChanges> {
  const changes = new Map<Field, LineChanges>();
  // A field that was only drawn again has the value of one that has gone.
  const gone = new Set([...before.fields].filter(([field]) => !after.fields.has(field)).map(([, value]) => value));
  for (const [field, value] of after.fields) {
    const earlier = before.fields.get(field) ?? (gone.has(value) ? value : '');
    if (earlier === value || !isShown(field)) continue;
    const [from, to] = [earlier && fieldLine(field, earlier), value && fieldLine(field, value)];
    changes.set(field, { added: to ? [to] : [], removed: from && from !== to ? [from] : [] });
  }
  return changes;
}

/** The lines from the first difference to the last. Those that are on both sides cancel out when they are counted. */
export function textChanges(before: ScreenReading, after: ScreenReading): LineChanges {
  if (before.text === after.text) return { added: [], removed: [] };
  const [from, to] = [before.text.split('\n'), after.text.split('\n')];
  let start = 0;
  while (start < from.length && from[start] === to[start]) start++;
  while (from.length > start && to.length > start && from.at(-1) === to.at(-1)) {
    from.pop();
    to.pop();
  }
  return { added: linesOf(to.slice(start).join('\n')), removed: linesOf(from.slice(start).join('\n')) };
}

/** The innermost element that shows a line, looking first in and around the places that a call touched. */
export function findLine(line: string, touched: Node[]): Element | undefined {
  const wanted = line.replace(/…$/, '');
  const shows = (node: Node): boolean =>
    linesOf(textOf(node)).some((other) => other.startsWith(wanted) && (other === line || wanted !== line));
  const roots = pageRoots() ?? [];
  const near = touched.flatMap((node) => [node, node.parentNode, node.parentNode?.parentNode]);
  const starts = new Set([...near, ...roots.flatMap(contentOf)]);
  let found = [...starts].find((node) => node?.isConnected && shows(node));
  for (let inner = found; inner; inner = [...inner.childNodes].find(shows)) found = inner;
  if (found) return isElement(found) ? found : (found.parentElement ?? (found.parentNode as ShadowRoot).host);
  return [...readControls(roots).fields].find(([field, value]) => value && fieldLine(field, value) === line)?.[0];
}
