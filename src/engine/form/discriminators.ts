// Unions whose object shapes are told apart by the values of their keys.
import { dig } from '../../common/json.ts';
import { getOrCreate } from '../../common/maps.ts';
import { propertiesOf } from './alternatives.ts';
import { type Choice, type Field, fieldOf, type FieldShape } from './fields.ts';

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
