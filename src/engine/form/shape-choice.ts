import { canonical } from '../../common/json.ts';
import { type Discriminator, discriminatorOf } from './discriminators.ts';
import { declaredProperties, type Field, fieldOf, itemSources, type FieldShape } from './fields.ts';
import type { Input, ObjectInput } from './input-types.ts';
import { readInput } from './input.ts';

export function jsonOf(input: Input): string {
  return canonical(readInput(input));
}

function accepts(field: Field, input: Input): boolean {
  return (
    field.shapes.some(({ kind }) => kind === input.kind || kind === 'json') ||
    field.choices.some(({ json }) => json === jsonOf(input))
  );
}

/** How well a container's members suit a shape, judged one level deep. */
function likeness(field: Field, shape: FieldShape, input: Input): number {
  if (input.kind === 'array') {
    const { positions, rest } = itemSources(shape);
    return input.items.filter((item, index) => accepts(fieldOf(field.root, positions[index] ?? rest), item)).length;
  }
  if (input.kind !== 'object') return 0;
  return declaredProperties(field, shape).reduce((score, property) => {
    const entry = input.entries.find(({ key }) => key === property.key);
    if (!entry) return score - Number(property.required);
    return score + (accepts(property.field, entry.input) ? 2 : -2);
  }, 0);
}

/** The shapes that are left once the input's tags have been read. */
function namedBy(input: ObjectInput, discriminator: Discriminator | undefined, shapes: FieldShape[]): FieldShape[] {
  const tag = input.entries.find(({ key }) => key === discriminator?.key);
  const chosen = tag && tag.input.kind !== 'blank' ? jsonOf(tag.input) : undefined;
  const group = discriminator?.groups.find(({ tags }) => tags.some(({ json }) => json === chosen));
  return group ? namedBy(input, group.inner, group.shapes) : shapes;
}

/** The shape that an input is edited as: the one its discriminator names, the one picked, or the likeliest. */
export function shapeFor(field: Field, input: Input): FieldShape | undefined {
  const candidates = field.shapes.filter(({ kind }) => kind === input.kind);
  if (candidates.length < 2 || (input.kind !== 'object' && input.kind !== 'array')) return candidates[0];
  const named = input.kind === 'object' ? namedBy(input, discriminatorOf(field), candidates) : candidates;
  return (
    named.find((shape) => shape === field.shapes[input.shape ?? -1]) ??
    named.reduce((best, shape) => (likeness(field, shape, input) > likeness(field, best, input) ? shape : best))
  );
}
