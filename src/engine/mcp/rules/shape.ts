import { dig, isRecord } from '../../../common/json.ts';
import { quote } from '../../../common/text.ts';
import { error, warning } from '../faults.ts';
import { MESSAGE_FAULTS } from '../limits.ts';
import type { Fault } from '../types.ts';

/** A key that the sender chose, which a fault's title must not repeat. */
type Step = string | number | { chosen: string };

export interface Walk {
  /** Absent if it is not known, and then each member that any version has is checked. */
  version: string | undefined;
  steps: Step[];
  faults: Fault[];
}

/** What a value must be, in words and as a check. */
export interface Shape {
  is: string;
  /** The first version that has this member or choice, and the first that no longer has it. */
  since?: string;
  before?: string;
  check: (value: unknown, walk: Walk) => void;
}

/** An object's members. A key that ends in `?` is optional. */
type Fields = Record<string, Shape>;

function nameOf(steps: readonly Step[]): string {
  const parts = steps.map((step) => {
    if (typeof step === 'string') return step.includes('/') ? `["${step}"]` : `.${step}`;
    return typeof step === 'number' ? `[${step}]` : '.*';
  });
  return parts.join('').slice(1);
}

function report(walk: Walk, create: typeof error, rule: string, problem: string, fix: string, detail?: string): void {
  const path = walk.steps.map((step) => (typeof step === 'object' ? step.chosen : step));
  walk.faults.push(create(rule, path, `${nameOf(walk.steps)} ${problem}`, fix, detail));
}

function mismatch(shape: Shape, value: unknown, walk: Walk): void {
  const isEncoded = /^an (object|array)/.test(shape.is) && looksLikeJson(value);
  const fix = isEncoded ? 'Send the value itself. It was serialised twice.' : `Change it to ${shape.is}.`;
  report(walk, error, 'shape', `must be ${shape.is}`, fix, `It is ${kindOf(value)}: ${quote(value)}`);
}

function descend(step: Step, walk: Walk, check: () => void): void {
  if (walk.faults.length >= MESSAGE_FAULTS) return;
  walk.steps.push(step);
  check();
  walk.steps.pop();
}

export function satisfying(is: string, test: (value: unknown) => boolean): Shape {
  const shape: Shape = { is, check: (value, walk) => (test(value) ? undefined : mismatch(shape, value, walk)) };
  return shape;
}

export const anything = satisfying('any value', () => true);
export const string = satisfying('a string', (value) => typeof value === 'string');
export const number = satisfying('a number', (value) => typeof value === 'number');
export const integer = satisfying('an integer', Number.isInteger);
export const boolean = satisfying('true or false', (value) => typeof value === 'boolean');
export const anyObject = satisfying('an object', isRecord);

export function oneOf(...choices: string[]): Shape {
  const is = new Intl.ListFormat('en-GB', { type: 'disjunction' }).format(choices.map((choice) => `"${choice}"`));
  return satisfying(is, (value) => choices.includes(value as string));
}

function limited(fields: Fields, limit: Pick<Shape, 'since' | 'before'>): Fields {
  return Object.fromEntries(Object.entries(fields).map(([key, shape]) => [key, { ...shape, ...limit }]));
}

export const since = (version: string, fields: Fields): Fields => limited(fields, { since: version });
export const before = (version: string, fields: Fields): Fields => limited(fields, { before: version });

function isIn({ version }: Walk, shape: Shape): boolean {
  return version === undefined || (version >= (shape.since ?? '') && version < (shape.before ?? '9999'));
}

/** Picks the shape by looking at the value and the version. */
export function depending(is: string, pick: (value: unknown, version: string | undefined) => Shape): Shape {
  return { is, check: (value, walk) => pick(value, walk.version).check(value, walk) };
}

/** Also warns of a value that the protocol's schema lets through, and that some receivers refuse. */
export function preferably(
  shape: Shape,
  rule: string,
  test: (value: unknown) => boolean,
  problem: string,
  fix: string,
): Shape {
  return {
    is: shape.is,
    check(value, walk) {
      const known = walk.faults.length;
      shape.check(value, walk);
      if (walk.faults.length > known || test(value)) return;
      report(walk, warning, rule, problem, fix, `It is ${quote(value)}.`);
    },
  };
}

/** A value that has any one of these shapes. If it has none, it is judged as the first. */
export function either(first: Shape, ...others: Shape[]): Shape {
  const fits = (shape: Shape, value: unknown, version: string | undefined): boolean =>
    checkShape(shape, '', value, version).length === 0;
  return depending(first.is, (value, version) => others.find((shape) => fits(shape, value, version)) ?? first);
}

export function arrayOf(item: Shape, most = Infinity): Shape {
  const shape: Shape = {
    is: 'an array',
    check(value, walk) {
      if (!Array.isArray(value)) return mismatch(shape, value, walk);
      if (value.length > most) report(walk, error, 'shape', `has more than ${most} items`, `Send at most ${most}.`);
      value.forEach((entry, index) => descend(index, walk, () => item.check(entry, walk)));
    },
  };
  return shape;
}

export function recordOf(item: Shape): Shape {
  return {
    is: anyObject.is,
    check(value, walk) {
      if (!isRecord(value)) return mismatch(anyObject, value, walk);
      for (const chosen of Object.keys(value)) descend({ chosen }, walk, () => item.check(value[chosen], walk));
    },
  };
}

function spelling(key: string): string {
  return key.replace(/[_-]/g, '').toLowerCase();
}

function checkField(field: Shape & { optional: boolean }, value: unknown, walk: Walk, misspelt?: string): void {
  if (value === null && field.optional && field.is !== anything.is) {
    return report(walk, error, 'shape', 'is null', 'Leave out a field that has no value. Clients refuse null here.');
  }
  if (value !== undefined) return field.check(value, walk);
  const found = misspelt === undefined ? undefined : `Found ${quote(misspelt)}, which receivers ignore.`;
  const rename = `Spell the key "${walk.steps.at(-1) as string}".`;
  if (!field.optional) report(walk, error, 'shape', 'is missing', found ? rename : `Add it, as ${field.is}.`, found);
  else if (found) report(walk, warning, 'misspelt-key', 'is misspelt', rename, found);
}

/** The name of every member that some shape has. */
export const MEMBER_NAMES = new Set<string>();

/** Keys that are not listed, or not in this version, are allowed, as they are throughout MCP. */
export function object(fields: Fields): Shape {
  const members = new Map(
    Object.entries(fields).map(([key, shape]) => [key.replace(/\?$/, ''), { ...shape, optional: key.endsWith('?') }]),
  );
  for (const name of members.keys()) MEMBER_NAMES.add(name);
  const bySpelling = new Map([...members.keys()].map((key) => [spelling(key), key]));
  return {
    is: anyObject.is,
    check(value, walk) {
      if (!isRecord(value)) return mismatch(anyObject, value, walk);
      const others = Object.keys(value).filter((key) => !members.has(key));
      for (const [key, field] of members) {
        const found = dig(value, key);
        const misspelt = found === undefined ? others.find((other) => bySpelling.get(spelling(other)) === key) : key;
        if ((misspelt !== undefined || !field.optional) && isIn(walk, field))
          descend(key, walk, () => checkField(field, found, walk, misspelt));
      }
    },
  };
}

/** An object whose `tag` field says which shape it has. */
export function tagged(tag: string, shapes: Fields): Shape {
  const untagged = object({ [tag]: oneOf(...Object.keys(shapes)) });
  const byTag = new Map<unknown, Shape>(Object.entries(shapes));
  return {
    is: anyObject.is,
    check(value, walk) {
      const shape = byTag.get(dig(value, tag)) ?? untagged;
      if (isIn(walk, shape)) return shape.check(value, walk);
      const problem = `is ${quote(dig(value, tag))}, which came with protocol ${shape.since}`;
      const fix = 'Send only what the agreed version has, or agree on a later one.';
      descend(tag, walk, () => report(walk, error, 'era', problem, fix, `The agreed version is ${walk.version}.`));
    },
  };
}

/** Checks the value that a message has under `key`. */
export function checkShape(shape: Shape, key: string, value: unknown, version?: string): Fault[] {
  const walk: Walk = { version, steps: [key], faults: [] };
  shape.check(value, walk);
  return walk.faults;
}

/** Such as "an array" or "null". */
export function kindOf(value: unknown): string {
  if (value === null) return 'null';
  if (Array.isArray(value)) return 'an array';
  return typeof value === 'object' ? 'an object' : `a ${typeof value}`;
}

export function looksLikeJson(value: unknown): value is string {
  return typeof value === 'string' && /^\s*(?:\{\s*["}]|\[\s*[{\]]|"[{["\\])/.test(value);
}
