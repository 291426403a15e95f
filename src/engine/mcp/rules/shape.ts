import { dig, isRecord, listOf, membersOf, parseJson } from '../../../common/json.ts';
import { quote } from '../../../common/text.ts';
import { ALTERNATIVES, kindOf } from '../../schema/explain.ts';
import { error, type Fault, MESSAGE_FAULTS, warning } from '../faults.ts';

/** A key that the sender chose, which a fault's title must not repeat. */
type Step = string | number | { chosen: string };

/** A place in a message, and the faults found so far. */
export interface Place {
  /** Absent if it is not known, and then each member that any version has is checked. */
  version: string | undefined;
  steps: Step[];
  faults: Fault[];
}

/** What a value must be, in words and as a check. */
export interface Shape {
  is: string;
  /** Stands in for `is` where the value is missing. */
  example?: string;
  /** The first version that has this member or choice, and the first that no longer has it. */
  since?: string;
  before?: string;
  test: (value: unknown) => boolean;
  /** Looks inside a value that has passed the test. */
  inspect?: (value: unknown, place: Place) => void;
}

/** An object's members. A key that ends in `?` is optional. */
export type Fields = Record<string, Shape>;

function nameOf(steps: readonly Step[]): string {
  const parts = steps.map((step) => {
    if (typeof step === 'string') return step.includes('/') ? `["${step}"]` : `.${step}`;
    return typeof step === 'number' ? `[${step}]` : '.*';
  });
  return parts.join('').slice(1);
}

function report(place: Place, create: typeof error, rule: string, problem: string, fix: string, detail?: string): void {
  const path = place.steps.map((step) => (typeof step === 'object' ? step.chosen : step));
  if (place.faults.length < MESSAGE_FAULTS)
    place.faults.push(create(rule, path, `${nameOf(place.steps)} ${problem}`, fix, detail));
}

function inside({ version, steps, faults }: Place, step: Step): Place {
  return { version, steps: [...steps, step], faults };
}

function check(shape: Shape, value: unknown, place: Place): void {
  if (place.faults.length >= MESSAGE_FAULTS) return;
  if (shape.test(value)) return shape.inspect?.(value, place);
  const isEncoded = looksLikeJson(value) && shape.test(parseJson(value));
  const fix = isEncoded ? 'Send the value itself. It was serialised twice.' : `Change it to ${shape.is}.`;
  report(place, error, 'shape', `must be ${shape.is}`, fix, `It is ${kindOf(value)}: ${quote(value)}`);
}

/** Checks the value that a message has under `key`. */
export function checkShape(shape: Shape, key: string, value: unknown, version?: string): Fault[] {
  const place: Place = { version, steps: [key], faults: [] };
  check(shape, value, place);
  return place.faults;
}

function fits(shape: Shape, value: unknown, version: string | undefined): boolean {
  return checkShape(shape, '', value, version).length === 0;
}

export const satisfying = (is: string, test: Shape['test']): Shape => ({ is, test });
export const anything = satisfying('any value', () => true);
export const string = satisfying('a string', (value) => typeof value === 'string');
export const number = satisfying('a number', (value) => typeof value === 'number');
export const integer = satisfying('an integer', Number.isInteger);
export const boolean = satisfying('true or false', (value) => typeof value === 'boolean');
export const anyObject = satisfying('an object', isRecord);

export function oneOf(...choices: string[]): Shape {
  const is = ALTERNATIVES.format(choices.map((choice) => `"${choice}"`));
  return satisfying(is, (value) => choices.includes(value as string));
}

function limited(fields: Fields, limit: Pick<Shape, 'since' | 'before'>): Fields {
  return Object.fromEntries(Object.entries(fields).map(([key, shape]) => [key, { ...shape, ...limit }]));
}

export const since = (version: string, fields: Fields): Fields => limited(fields, { since: version });
export const before = (version: string, fields: Fields): Fields => limited(fields, { before: version });

function isIn({ version }: Place, shape: Shape): boolean {
  return version === undefined || (version >= (shape.since ?? '') && version < (shape.before ?? '9999'));
}

/** Picks the shape by looking at the value and the version. */
export function depending(pick: (value: unknown, version: string | undefined) => Shape): Shape {
  return { ...anything, is: anyObject.is, inspect: (value, place) => check(pick(value, place.version), value, place) };
}

/** Also warns of a value that the protocol's schema lets through, and that some receivers refuse. */
export function preferably(shape: Shape, rule: string, test: Shape['test'], problem: string, fix: string): Shape {
  return {
    ...shape,
    inspect(value, place) {
      if (!fits(shape, value, place.version)) check(shape, value, place);
      else if (!test(value)) report(place, warning, rule, problem, fix, `It is ${quote(value)}.`);
    },
  };
}

/** A value that has any one of these shapes. If it has none, it is judged as the first. */
export function either(first: Shape, ...others: Shape[]): Shape {
  return depending((value, version) => others.find((shape) => fits(shape, value, version)) ?? first);
}

export function arrayOf(item: Shape, most = Infinity): Shape {
  const inspect: Shape['inspect'] = (value, place) => {
    const items = listOf(value);
    if (items.length > most) report(place, error, 'shape', `has more than ${most} items`, `Send at most ${most}.`);
    for (const [index, entry] of items.entries()) check(item, entry, inside(place, index));
  };
  return { is: 'an array', test: Array.isArray, inspect };
}

export function recordOf(item: Shape): Shape {
  const inspect: Shape['inspect'] = (value, place) => {
    for (const [chosen, member] of Object.entries(membersOf(value))) check(item, member, inside(place, { chosen }));
  };
  return { ...anyObject, inspect };
}

function spelling(key: string): string {
  return key.replace(/[_-]/g, '').toLowerCase();
}

/** The name of every member that some shape has. */
export const MEMBER_NAMES = new Set<string>();

/** Keys that are not listed, or not in this version, are allowed, as they are throughout MCP. */
export function object(fields: Fields): Shape {
  const members = new Map(Object.entries(fields).map(([key, shape]) => [key.replace(/\?$/, ''), shape]));
  for (const name of members.keys()) MEMBER_NAMES.add(name);
  const bySpelling = new Map([...members.keys()].map((key) => [spelling(key), key]));
  const inspect: Shape['inspect'] = (value, outer) => {
    const others = Object.keys(membersOf(value)).filter((key) => !members.has(key));
    for (const [key, shape] of members) {
      const [member, isRequired] = [dig(value, key), key in fields];
      const misspelt = member === undefined && others.find((other) => bySpelling.get(spelling(other)) === key);
      if ((member === undefined && !misspelt && !isRequired) || !isIn(outer, shape)) continue;
      const place = inside(outer, key);
      if (member === null && !isRequired && !fits(shape, null, place.version)) {
        report(place, error, 'shape', 'is null', 'Leave out a field that has no value. Clients refuse null here.');
      } else if (member !== undefined) check(shape, member, place);
      else if (misspelt) {
        const [fix, found] = [`Spell the key "${key}".`, `Found ${quote(misspelt)}, which receivers ignore.`];
        if (isRequired) report(place, error, 'shape', 'is missing', fix, found);
        else report(place, warning, 'misspelt-key', 'is misspelt', fix, found);
      } else report(place, error, 'shape', 'is missing', `Add it, as ${shape.example ?? shape.is}.`);
    }
  };
  return { ...anyObject, inspect };
}

/** An object whose `tag` field says which shape it has. */
export function tagged(tag: string, shapes: Fields): Shape {
  const untagged = object({ [tag]: oneOf(...Object.keys(shapes)) });
  const byTag = new Map<unknown, Shape>(Object.entries(shapes));
  const inspect: Shape['inspect'] = (value, place) => {
    const shape = byTag.get(dig(value, tag)) ?? untagged;
    if (isIn(place, shape)) return check(shape, value, place);
    const problem = `is ${quote(dig(value, tag))}, which came with protocol ${shape.since}`;
    const fix = 'Send only what the agreed version has, or agree on a later one.';
    report(inside(place, tag), error, 'era', problem, fix, `The agreed version is ${place.version}.`);
  };
  return { ...anyObject, inspect };
}

export function looksLikeJson(value: unknown): value is string {
  return typeof value === 'string' && /^\s*(?:\{\s*["}]|\[\s*[{\]]|"[{["\\])/.test(value);
}
