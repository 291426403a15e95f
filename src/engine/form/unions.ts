// Which shape of a union an input is edited as. Object shapes are often told apart by the values of their keys.
import { dig, membersOf } from '../../common/json.ts';
import { getOrCreate, memoize } from '../../common/maps.ts';
import { type Choice, declaredProperties, type Field, fieldOf, type FieldShape, itemField } from './fields.ts';
import { type Input, jsonOf, type ObjectInput } from './input.ts';

/** One of the choices that lead to a shape: a key, all of its values, and those that lead there. */
export interface TagStep {
  key: string;
  offered: Choice[];
  own: Choice[];
}

type Group = { tags: Choice[]; shapes: FieldShape[] };

/** The shapes by the values that they list for a key. Empty if one lists none, or two lists overlap. */
function groupsBy(field: Field, shapes: FieldShape[], key: string): Group[] {
  const groups = new Map<string, Group>();
  for (const shape of shapes) {
    const { choices: tags, shapes: unlisted } = fieldOf(field.root, dig(shape.schema, 'properties', key));
    if (unlisted.length > 0) return [];
    getOrCreate(groups, tags.map(({ json }) => json).join(), () => ({ tags, shapes: [] })).shapes.push(shape);
  }
  const tags = [...groups.values()].flatMap((group) => group.tags.map(({ json }) => json));
  return new Set(tags).size === tags.length ? [...groups.values()] : [];
}

/** A group of several shapes is divided again by another key. Those that no key tells apart are left out. */
function divide(field: Field, shapes: FieldShape[], outer: TagStep[]): [FieldShape, TagStep[]][] {
  if (shapes.length < 2) return shapes.map((shape) => [shape, outer]);
  const [finest] = Object.keys(membersOf(shapes[0]?.schema.properties))
    .map((key) => ({ key, groups: groupsBy(field, shapes, key) }))
    .sort((one, other) => other.groups.length - one.groups.length);
  if (!finest || finest.groups.length < 2) return [];
  const { key, groups } = finest;
  const offered = groups.flatMap(({ tags }) => tags);
  return groups.flatMap((group) => divide(field, group.shapes, [...outer, { key, offered, own: group.tags }]));
}

/** The steps to each object shape of a union, outermost first. Undefined unless keys tell them all apart. */
export const discriminatorOf = memoize((field: Field): Map<FieldShape, TagStep[]> | undefined => {
  const objects = field.shapes.filter(({ kind }) => kind === 'object');
  const steps = new Map(divide(field, objects, []));
  return objects.length > 1 && steps.size === objects.length ? steps : undefined;
});

function accepts(field: Field, input: Input): boolean {
  return (
    field.shapes.some(({ kind }) => kind === input.kind || kind === 'json') ||
    field.choices.some(({ json }) => json === jsonOf(input))
  );
}

/** How well a container's members suit a shape, judged one level deep. */
function likeness(field: Field, shape: FieldShape, input: Input): number {
  if (input.kind === 'array')
    return input.items.filter((item, at) => accepts(itemField(field, shape, at), item)).length;
  if (input.kind !== 'object') return 0;
  return declaredProperties(field, shape).reduce((score, property) => {
    const entry = input.entries.find(({ key }) => key === property.key);
    if (!entry) return score - Number(property.required);
    return score + (accepts(property.field, entry.input) ? 2 : -2);
  }, 0);
}

/** The shapes that are left once the input's tags have been read. */
function namedBy(field: Field, input: ObjectInput, shapes: FieldShape[], level = 0): FieldShape[] {
  const steps = shapes.map((shape) => discriminatorOf(field)?.get(shape)?.[level]);
  const tag = input.entries.find(({ key }) => key === steps[0]?.key);
  const chosen = tag && tag.input.kind !== 'blank' ? jsonOf(tag.input) : undefined;
  const named = shapes.filter((_shape, index) => steps[index]?.own.some(({ json }) => json === chosen));
  return named.length > 0 ? namedBy(field, input, named, level + 1) : shapes;
}

/** The shape that an input is edited as: the one its discriminator names, the one picked, or the likeliest. */
export function shapeFor(field: Field, input: Input): FieldShape | undefined {
  const candidates = field.shapes.filter(({ kind }) => kind === input.kind);
  if (candidates.length < 2 || (input.kind !== 'object' && input.kind !== 'array')) return candidates[0];
  const named = input.kind === 'object' ? namedBy(field, input, candidates) : candidates;
  return (
    named.find((shape) => shape === field.shapes[input.shape ?? -1]) ??
    named.reduce((best, shape) => (likeness(field, shape, input) > likeness(field, best, input) ? shape : best))
  );
}
