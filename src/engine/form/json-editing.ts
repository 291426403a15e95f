// What the JSON editor needs to know of a place in its text: what may be typed there, and where a fault is.
import { findNodeAtLocation, getLocation, type Node, parseTree, type Segment } from 'jsonc-parser';
import { pointerSteps } from '../../common/json.ts';
import { parsedSchema } from '../schema/source.ts';
import { declaredProperties, type Field, fieldOf, itemSources, type Property, undeclaredSource } from './fields.ts';
import { typeHint } from './hints.ts';
import type { Span } from './input.ts';

interface Completions {
  from: number;
  to: number;
  options: { label: string; detail?: string }[];
}

const LONGEST_TEXT = 100_000;

function propertiesIn(field: Field): Property[] {
  return field.shapes.flatMap((shape) => declaredProperties(field, shape));
}

/** The fields that a step may lead to, through any branch of a union. */
function follow(field: Field, step: Segment): Field[] {
  return field.shapes.flatMap((shape) => {
    const declared = declaredProperties(field, shape).find(({ key }) => key === step);
    if (declared) return [declared.field];
    const { positions, rest } = itemSources(shape);
    return [fieldOf(field.root, typeof step === 'number' ? (positions[step] ?? rest) : undeclaredSource(shape, step))];
  });
}

/** The keys or listed values that the schema offers at a place in half-typed JSON. */
export function completionsAt(source: unknown, text: string, offset: number): Completions | undefined {
  if (text.length > LONGEST_TEXT) return undefined;
  const schema = parsedSchema(source);
  const { path, isAtPropertyKey, previousNode } = getLocation(text, offset);
  let fields = [fieldOf(schema, schema)];
  for (const step of isAtPropertyKey ? path.slice(0, -1) : path) {
    fields = [...new Set(fields.flatMap((field) => follow(field, step)))];
  }
  const options = isAtPropertyKey
    ? fields.flatMap(propertiesIn).map(({ key, field }) => ({ label: JSON.stringify(key), detail: typeHint(field) }))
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
