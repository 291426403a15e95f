// What the JSON editor needs to know of a place in its text: what may be typed there, and where a fault is.
import { findNodeAtLocation, getLocation, type Node, parseTree, type Segment } from 'jsonc-parser';
import { pointerSteps } from '../../common/json.ts';
import { declaredProperties, type Field, fieldOf, itemField, undeclaredSource, wholeField } from './fields.ts';
import { typeHint } from './hints.ts';
import type { Span } from './input.ts';

type Completions = Span & { options: { label: string; detail?: string }[] };

const LONGEST_TEXT = 100_000;

/** The fields that a step may lead to, through any branch of a union. */
function follow(field: Field, step: Segment): Field[] {
  return field.shapes.map((shape) => {
    if (typeof step === 'number') return itemField(field, shape, step);
    const declared = declaredProperties(field, shape).find(({ key }) => key === step);
    return declared?.field ?? fieldOf(field.root, undeclaredSource(shape, step));
  });
}

/** The keys or listed values that the schema offers at a place in half-typed JSON. */
export function completionsAt(source: unknown, text: string, offset: number): Completions | undefined {
  if (text.length > LONGEST_TEXT) return undefined;
  const { path, isAtPropertyKey, previousNode } = getLocation(text, offset);
  let fields = [wholeField(source)];
  for (const step of isAtPropertyKey ? path.slice(0, -1) : path) {
    fields = [...new Set(fields.flatMap((field) => follow(field, step)))];
  }
  const properties = fields.flatMap((field) => field.shapes.flatMap((shape) => declaredProperties(field, shape)));
  const options = isAtPropertyKey
    ? properties.map(({ key, field }) => ({ label: JSON.stringify(key), detail: typeHint(field) }))
    : fields.flatMap((field) => field.choices).map(({ json, title }) => ({ label: json, detail: title }));
  const from = previousNode?.offset ?? offset;
  const typed = text.slice(from, offset);
  // Once a value is complete, Enter must start a new line.
  const distinct = new Map(
    options.filter(({ label }) => label !== typed && label.startsWith(typed)).map((option) => [option.label, option]),
  );
  const to = typed.startsWith('"') && text[offset] === '"' ? offset + 1 : offset;
  return distinct.size > 0 ? { from, to, options: [...distinct.values()] } : undefined;
}

/** Finds pointers in valid JSON text. A container is marked by its key or bracket, and a missing member by its parent. */
export function spanFinder(text: string): (pointer: string) => Span {
  const root = parseTree(text.replace(/^\uFEFF/, ' '));
  return (pointer) => {
    let node: Node | undefined = root;
    for (const step of pointerSteps(pointer)) {
      const child = findNodeAtLocation(node as Node, [node?.type === 'array' ? Number(step) : step]);
      if (!child) break;
      node = child;
    }
    if (!node) return { from: 0, to: 0 };
    const marked = node.children && node.parent?.type === 'property' ? (node.parent.children?.[0] ?? node) : node;
    return { from: marked.offset, to: marked.offset + (marked.children ? 1 : marked.length) };
  };
}
