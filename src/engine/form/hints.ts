// The few words that describe a field beside its control.
import type { JsonObject } from '../../common/json.ts';
import { clip } from '../../common/text.ts';
import { type Choice, declaredProperties, type Field, type FieldShape, itemField, itemSources } from './fields.ts';

function bounds(low: unknown, high: unknown, unit = ''): string[] {
  // Zod gives every integer the bounds of a safe one, which tells nobody anything.
  const [from, to] = [low, high].map((bound) =>
    typeof bound === 'number' && Math.abs(bound) < Number.MAX_SAFE_INTEGER ? bound : undefined,
  );
  const suffix = unit && ` ${unit}${(to ?? from) === 1 ? '' : 's'}`;
  if (from === undefined) return to === undefined ? [] : [`≤ ${to}${suffix}`];
  return [to === undefined ? `≥ ${from}${suffix}` : from === to ? `${to}${suffix}` : `${from} to ${to}${suffix}`];
}

function limits(schema: JsonObject): string[] {
  const stated = (label: string, value: unknown): string[] =>
    typeof value === 'number' || typeof value === 'string' ? [clip(`${label}${value}`, 48)] : [];
  return [
    ...stated('', schema.format ?? schema.pattern),
    ...bounds(schema.minimum, schema.maximum),
    ...stated('> ', schema.exclusiveMinimum),
    ...stated('< ', schema.exclusiveMaximum),
    ...stated('step ', schema.multipleOf),
    ...bounds(schema.minLength, schema.maxLength, 'character'),
    ...bounds(schema.minItems, schema.maxItems, 'item'),
  ];
}

function typeName({ kind, schema }: FieldShape): string {
  if (kind === 'json') return 'any JSON';
  const types = [schema.type].flat();
  return kind === 'number' && types.includes('integer') && !types.includes('number') ? 'integer' : kind;
}

export function choiceLabel({ json, value, title }: Choice): string {
  // A string goes without quotes only where it could not be taken for anything else.
  const isPlain = typeof value === 'string' && /^\p{L}.*(?<!\s)$/u.test(value) && !/^(true|false|null)$/.test(value);
  const shown = clip(isPlain ? value : json, 60);
  return title === undefined || title === value ? shown : `${clip(title, 60)} (${shown})`;
}

/** Tells one shape of a union from the others. */
export function shapeLabel(field: Field, shape: FieldShape): string {
  if (field.shapes.filter(({ kind }) => kind === shape.kind).length < 2) return typeName(shape);
  if (shape.title) return clip(shape.title, 60);
  if (shape.kind === 'array') {
    const typeAt = (index: number): string => typeHint(itemField(field, shape, index));
    const types = [...itemSources(shape).positions.keys()].map(typeAt);
    return clip(types.length > 0 ? `[${types.join(', ')}]` : `array of ${typeAt(0)}`, 60);
  }
  const keys = declaredProperties(field, shape).map(({ key }) => key);
  return clip(`{ ${keys.join(', ')} }`, 60);
}

export function typeHint({ shapes, choices }: Field): string {
  const listed = choices.filter(({ value }) => value !== null);
  const isFlag = listed.length === 2 && listed.every(({ value }) => typeof value === 'boolean');
  const names = [
    ...shapes.map(typeName),
    ...(listed.length === 0 ? [] : [isFlag ? 'boolean' : listed.length === 1 ? 'const' : 'enum']),
    ...(listed.length < choices.length ? ['null'] : []),
  ];
  return [...new Set(names)].join(' | ');
}

export function limitsHint(field: Field, shape = field.shapes[0]): string {
  return limits(shape?.schema ?? {}).join(', ');
}

/** The title, unless it only respells the name as Pydantic's do, and the description. */
export function fieldNote(name: string, { common: { title, description }, shapes }: Field): string {
  const letters = (text: string): string => text.toLowerCase().replace(/[^\p{L}\p{N}]/gu, '');
  const namesClass = typeof title === 'string' && /^[A-Z]\w*$/.test(title) && shapes[0]?.kind === 'object';
  const addsMeaning = typeof title === 'string' && letters(title) !== letters(name) && !namesClass;
  const parts = [addsMeaning && title, description].filter((part) => typeof part === 'string' && part !== '');
  return clip([...new Set(parts)].join(': '), 1000);
}
