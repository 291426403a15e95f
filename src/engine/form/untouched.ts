// What a field that must have a value sends while nobody has touched it.
import type { Field, FieldShape } from './fields.ts';
import type { Input } from './input-types.ts';
import { inputFromValue } from './input.ts';
import { numberOr } from '../../common/json.ts';
import { matches } from '../schema/patterns.ts';

/** Formats that the empty string is not an instance of. An HTML time input gives a regular expression as its format. */
const NEVER_EMPTY = /^(\^|(date|time|date-time|duration|email|hostname|ipv4|ipv6|uri|url|uuid)$)/;

function allowsEmptyString({ schema: { minLength, pattern, format } }: FieldShape): boolean {
  if (numberOr(minLength, 0) > 0 || (typeof format === 'string' && NEVER_EMPTY.test(format))) return false;
  return typeof pattern !== 'string' || (matches(pattern, '') ?? true);
}

export function emptyContainer(field: Field, shape: FieldShape): Input | undefined {
  const picked = field.shapes.length > 1 ? { shape: field.shapes.indexOf(shape) } : {};
  if (shape.kind === 'object') return { kind: 'object', entries: [], ...picked };
  return shape.kind === 'array' ? { kind: 'array', items: [], ...picked } : undefined;
}

export function untouchedInput(field: Field, picked: FieldShape | undefined): Input | undefined {
  if (!picked && field.common.default !== undefined) return inputFromValue(field.common.default);
  const shape = picked ?? field.shapes[0];
  if (shape?.kind === 'string') return allowsEmptyString(shape) ? { kind: 'string', text: '' } : undefined;
  if (shape) return emptyContainer(field, shape);
  const values = field.choices.map((choice) => choice.value);
  if (values.length === 1) return inputFromValue(values[0]);
  const isFlag = values.includes(false) && values.every((value) => typeof value === 'boolean' || value === null);
  return isFlag ? inputFromValue(false) : undefined;
}
