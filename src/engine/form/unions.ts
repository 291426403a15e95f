// Which shape of a union an input is edited as. Object shapes are often told apart by the values of their keys.
import { dig } from '../../common/json.ts';
import { getOrCreate } from '../../common/maps.ts';
import {
  type Choice,
  declaredProperties,
  type Field,
  fieldOf,
  type FieldShape,
  itemSources,
  propertiesOf,
} from './fields.ts';
import { type Input, jsonOf, type ObjectInput } from './input.ts';

/** A key whose value divides shapes into groups. A group of several is divided again by another key. */
export interface Discriminator {
  key: string;
  groups: { tags: Choice[]; shapes: FieldShape[]; inner: Discriminator | undefined }[];
}

const discriminators = new WeakMap<FieldShape[], Discriminator | undefined>();

/** The values that a shape allows for a key, if it allows only listed ones. */
function tagsOf(field: Field, shape: FieldShape, key: string): Choice[] {
  const tag = fieldOf(field.root, dig(propertiesOf(shape.schema), key));
  return tag.shapes.length === 0 ? tag.choices : [];
}

function groupsBy(field: Field, shapes: FieldShape[], key: string): Discriminator['groups'] {
  const groups = new Map<string, Discriminator['groups'][number]>();
  for (const shape of shapes) {
    const tags = tagsOf(field, shape, key);
    if (tags.length === 0) return [];
    const name = tags.map(({ json }) => json).join();
    getOrCreate(groups, name, () => ({ tags, shapes: [], inner: undefined })).shapes.push(shape);
  }
  const tags = [...groups.values()].flatMap((group) => group.tags.map(({ json }) => json));
  return new Set(tags).size === tags.length ? [...groups.values()] : [];
}

function divide(field: Field, shapes: FieldShape[]): Discriminator | undefined {
  if (shapes.length < 2) return undefined;
  const [finest] = Object.keys(propertiesOf(shapes[0]?.schema))
    .map((key) => ({ key, groups: groupsBy(field, shapes, key) }))
    .sort((one, other) => other.groups.length - one.groups.length);
  if (!finest || finest.groups.length < 2) return undefined;
  const groups = finest.groups.map((group) => ({ ...group, inner: divide(field, group.shapes) }));
  return groups.every((group) => group.shapes.length === 1 || group.inner) ? { key: finest.key, groups } : undefined;
}

/** Undefined unless keys tell all of a union's object shapes apart. */
export function discriminatorOf(field: Field): Discriminator | undefined {
  const isObject = ({ kind }: FieldShape): boolean => kind === 'object';
  return getOrCreate(discriminators, field.shapes, () => divide(field, field.shapes.filter(isObject)));
}

/** One of the choices that lead to a shape. */
export interface TagStep {
  key: string;
  offered: Choice[];
  own: Choice[];
}

/** Outermost first. */
export function stepsTo(shape: FieldShape, discriminator: Discriminator | undefined): TagStep[] {
  const group = discriminator?.groups.find(({ shapes }) => shapes.includes(shape));
  if (!discriminator || !group) return [];
  const offered = discriminator.groups.flatMap(({ tags }) => tags);
  return [{ key: discriminator.key, offered, own: group.tags }, ...stepsTo(shape, group.inner)];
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
