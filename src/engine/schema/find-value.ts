// Finds a simple value that meets some constraints, or shows that there is none. A baseline asks for one that the old
// schema takes and the new one refuses, and a probe for one at each boundary of a schema.
import { escapeRegExp } from '../../common/escapes.ts';
import { dig, type JsonObject, listOf, membersOf } from '../../common/json.ts';
import { memoize } from '../../common/maps.ts';
import {
  ALWAYS,
  among,
  areAlike,
  type Constraint,
  type Each,
  holds,
  isAbout,
  JSON_TYPES,
  type JsonType,
  type Key,
  NEVER,
  not,
  ofType,
  typeOf,
} from './constraints.ts';
import { findText } from './find-text.ts';
import { FORMATS } from './formats.ts';
import { isMultiple } from './numbers.ts';
import { patternOf } from './patterns.ts';

/** The longest text or list that is made. */
const LONGEST = 100_000;
const NUMBERS_TRIED = 2000;
const INDEX: Constraint[] = [ofType('number'), { is: 'multipleOf', limit: 1 }, { is: 'minimum', limit: 0 }];
const TEXT = [ofType('string')];

interface FinderOptions {
  steps: number;
  /** Values to try first. `path` ends in the member's own key, and `schemas` are those that apply to it. */
  suggest?: (path: Key[], schemas: JsonObject[]) => unknown[];
  /** A schema. A member that only another schema names is left out, as no caller of this one would send it. */
  declaredIn?: unknown;
}

/** Where a value goes, and a value to stay as close to as the constraints allow. */
interface Target {
  path: Key[];
  like?: unknown;
}

/** What is known of a value of one type, part of the way through a search. */
interface Goal extends Target {
  type: JsonType;
  tests: Constraint[];
  schemas: JsonObject[];
  /** Constraints with several ways to hold, of which none has been chosen yet. */
  open: { constraint: Constraint; ways: Constraint[] }[];
}

type Of<Is> = Constraint & { is: Is };
type Members = Map<Key, Constraint[]>;

let ids = 0;
const idOf = memoize<Constraint, number>(() => ids++);

/** The tests of one kind that must hold, and those that must not. */
function testsOf<Is extends Constraint['is']>({ tests }: Goal, is: Is): [Of<Is>[], Of<Is>[]] {
  const own = (list: Constraint[]): Of<Is>[] => list.filter((test): test is Of<Is> => test.is === is);
  return [own(tests), own(tests.flatMap((test) => (test.is === 'not' ? [test.part] : [])))];
}

function limitsOf(goal: Goal, is: 'minimum' | 'maximum' | 'multipleOf' | 'minSize'): [number[], number[]] {
  const [held, denied] = testsOf(goal, is);
  return [held.map(({ limit }) => limit), denied.map(({ limit }) => limit)];
}

function sizeOf(goal: Goal): { least: number; most: number } {
  const [atLeast, below] = limitsOf(goal, 'minSize');
  return { least: Math.max(0, ...atLeast), most: Math.min(...below) - 1 };
}

function fits({ type, tests }: Goal, value: unknown): boolean {
  return typeOf(value) === type && tests.every((test) => holds(test, value));
}

/** Adds constraints to a goal, as far as that takes no choice. Undefined if its type cannot meet them. */
function narrowed(from: Goal, added: Constraint[]): Goal | undefined {
  const goal = { ...from, tests: [...from.tests], schemas: [...from.schemas], open: [...from.open] };
  const todo = new Set(added);
  for (const constraint of todo) {
    const isNegated = constraint.is === 'not';
    const inner = isNegated ? constraint.part : constraint;
    const signed = (part: Constraint): Constraint => (isNegated ? not(part) : part);
    if (inner.is === 'type') {
      if (inner.types.includes(goal.type) === isNegated) return undefined;
    } else if (inner.is === 'when') {
      if (inner.type === goal.type) todo.add(signed(inner.part));
      else if (isNegated) return undefined;
    } else if ('parts' in inner) {
      const parts = inner.parts.map(signed);
      if (inner.schema && !isNegated) goal.schemas.push(inner.schema);
      if (inner.is === (isNegated ? 'any' : 'all') || parts.length === 1) for (const part of parts) todo.add(part);
      else if (parts.length === 0) return undefined;
      else goal.open.push({ constraint, ways: parts });
    } else goal.tests.push(constraint);
  }
  return goal;
}

/** Multiples of `step`, going outwards from `start`. */
function* multiplesNear(start: number, step: number, count: number): Generator<number> {
  for (let tried = 0; tried < count; tried++) {
    const value = (Math.round(start / step) + (tried % 2 === 1 ? (tried + 1) / 2 : -tried / 2)) * step;
    yield Number.isInteger(step) ? value + 0 : Number(value.toPrecision(15));
  }
}

export class ValueFinder {
  /** Some search was cut short, so finding no value proves nothing. */
  gaveUp = false;
  readonly #found = new Map<string, unknown>();
  /** The searches under way, and whether a recursive schema has led back to each. */
  readonly #underWay = new Map<string, boolean>();
  #steps = 0;

  constructor(private readonly options: FinderOptions) {}

  /** Undefined if there is no such value, or if it gave up. */
  find(constraints: Constraint[], like?: unknown): unknown {
    try {
      return this.#find(constraints, { path: [], like });
    } catch (error) {
      if (!(error instanceof RangeError)) throw error;
      this.#underWay.clear();
      return this.#giveUp();
    }
  }

  #giveUp(): undefined {
    this.gaveUp = true;
  }

  #count = (): void => {
    if (++this.#steps > this.options.steps) throw new RangeError('Out of steps');
  };

  #find(constraints: Constraint[], target: Target): unknown {
    if (target.like !== undefined) return this.#tryTypes(constraints, target);
    const named = target.path.findLast((key) => typeof key === 'string');
    const key = `${[...new Set(constraints.map(idOf))].sort((a, b) => a - b).join()} ${named}`;
    if (this.#found.has(key)) return this.#found.get(key);
    const isDenied = (one: Constraint): boolean => constraints.some((other) => areAlike(one, not(other)));
    if (constraints.some(isDenied)) return undefined;
    // The simplest value for a goal does not hold another value for the same goal.
    const isRecursive = this.#underWay.has(key);
    this.#underWay.set(key, isRecursive);
    if (isRecursive) return undefined;
    const value = this.#tryTypes(constraints, target);
    if (value !== undefined && this.#underWay.get(key)) {
      // Searches within this one took it to have no value.
      for (const [other, found] of this.#found) if (found === undefined) this.#found.delete(other);
    }
    this.#underWay.delete(key);
    this.#found.set(key, value);
    return value;
  }

  #tryTypes(constraints: Constraint[], target: Target): unknown {
    const { like } = target;
    if (like !== undefined && constraints.every((constraint) => holds(constraint, like))) return like;
    const types = like === undefined ? JSON_TYPES : new Set([typeOf(like), ...JSON_TYPES]);
    return firstFound(types, (type) =>
      this.#search({ ...target, type, tests: [], schemas: [], open: [] }, constraints),
    );
  }

  /** A union's branches are all tried. Any other choice is made only once a candidate has failed for want of it. */
  #search(from: Goal, added: Constraint[]): unknown {
    this.#count();
    const goal = narrowed(from, added);
    const candidate = goal && this.#build(goal);
    if (!goal || candidate === undefined) return undefined;
    const choice =
      goal.open.find(({ constraint }) => constraint.is === 'any') ??
      goal.open.find(({ constraint }) => !holds(constraint, candidate));
    if (!choice) return candidate;
    const rest = { ...goal, open: goal.open.filter((other) => other !== choice) };
    const likely = goal.like === undefined ? [] : choice.ways.filter((way) => holds(way, goal.like));
    return firstFound(new Set([...likely, ...choice.ways]), (way) => this.#search(rest, [way]));
  }

  #build(goal: Goal): unknown {
    const [assumed, denied] = testsOf(goal, 'unknown');
    if (denied.some(({ text }) => assumed.some((other) => other.text === text))) return undefined;
    if (denied.length > 0) return this.#giveUp();
    const isContainer = goal.type === 'object' || goal.type === 'array';
    const preferred = isContainer ? [] : [goal.like, ...(this.options.suggest?.(goal.path, goal.schemas) ?? [])];
    const [[listed], ruledOut] = testsOf(goal, 'enum');
    const value = [...preferred, ...(listed?.values.values() ?? [false, true, null])].find((each) => fits(goal, each));
    if (value !== undefined || listed) return value;
    if (goal.type === 'number') return this.#number(goal);
    if (goal.type === 'string') return this.#text(goal);
    const container = isContainer ? this.#container(goal) : undefined;
    // Only a list of whole containers that are ruled out can still be in the way.
    if (container === undefined || !ruledOut.some((test) => holds(test, container))) return container;
    return this.#search(goal, [{ is: 'minSize', limit: sizeOf(goal).least + 1 }]) ?? this.#giveUp();
  }

  #number(goal: Goal): number | undefined {
    const [[atLeast, below], [atMost, above]] = [limitsOf(goal, 'minimum'), limitsOf(goal, 'maximum')];
    const [low, high] = [Math.max(...atLeast, ...above), Math.min(...atMost, ...below)];
    const [steps, notSteps] = limitsOf(goal, 'multipleOf');
    if (low > high) return undefined;
    const start = Math.min(Math.max(1, low), high);
    const firstFit = (values: Iterable<number>): number | undefined =>
      firstFound(values, (value) => (fits(goal, value) ? value : undefined));
    if (steps.length === 0) {
      const offsets = [0, 0.5, -0.5, 1 / Math.PI, -1 / Math.PI].map((part) => start + part * Math.min(1, high - low));
      return firstFit([...multiplesNear(start, 1, 20), ...offsets]) ?? (low === high ? undefined : this.#giveUp());
    }
    const step = firstFound(multiplesNear(0, Math.max(...steps), NUMBERS_TRIED), (value) =>
      value > 0 && steps.every((each) => isMultiple(value, each)) ? value : undefined,
    );
    if (step === undefined) return this.#giveUp();
    if (notSteps.some((each) => isMultiple(step, each))) return undefined;
    const count = 2 * ((high - low) / step + 2);
    const value = firstFit(multiplesNear(start, step, Math.min(count, NUMBERS_TRIED)));
    return value ?? (count > NUMBERS_TRIED ? this.#giveUp() : undefined);
  }

  #text(goal: Goal): string | undefined {
    const { least, most } = sizeOf(goal);
    const [matching = [], notMatching = []] = testsOf(goal, 'pattern').map((tests) =>
      tests.map(({ source }) => source),
    );
    if (least > most || notMatching.some((source) => matching.includes(source))) return undefined;
    if (least > LONGEST) return this.#giveUp();
    const examples = goal.schemas.flatMap(({ format }) => FORMATS.get(format)?.example ?? []);
    const plain = [...examples, 'a'.repeat(Math.min(Math.max(least, 1), most))].find((text) => fits(goal, text));
    if (plain !== undefined) return plain;
    const excluded = testsOf(goal, 'enum')[1].flatMap(({ values }) => [...values.values()]);
    const literals = excluded.filter((text) => typeof text === 'string').map(escapeRegExp);
    if (literals.length > 0) notMatching.push(`^(?:${literals.join('|')})$`);
    const { text, isExact } = findText({
      matching: matching.flatMap((source) => patternOf(source) ?? []),
      notMatching: notMatching.flatMap((source) => patternOf(source) ?? []),
      least,
      most,
      fits: (found) => fits(goal, found),
      count: this.#count,
    });
    return text ?? (isExact ? undefined : this.#giveUp());
  }

  /** Gives each demand for a member a key, and then fills in the rest. */
  #container(goal: Goal): unknown {
    const [rules, demands] = testsOf(goal, 'each');
    if (this.#demandsUndeclared(goal, rules, demands)) return undefined;
    // Those that ask more than presence go first, since they fail soonest.
    demands.sort((a, b) => Number(a.values === NEVER) - Number(b.values === NEVER));
    const assign = (index: number, members: Members): unknown => {
      const demand = demands[index];
      if (!demand) return goal.type === 'array' ? this.#array(goal, members) : this.#object(goal, members);
      return firstFound(this.#keysFor(goal, demand, members), (key) => {
        const own = [...(members.get(key) ?? rulesFor(rules, key)), not(demand.values)];
        if (this.#member(goal, key, own) === undefined) return undefined;
        return assign(index + 1, new Map(members).set(key, own));
      });
    };
    return assign(0, new Map());
  }

  #demandsUndeclared({ open }: Goal, rules: Each[], demands: Each[]): boolean {
    const { declaredIn } = this.options;
    if (declaredIn === undefined || open.some(({ constraint }) => constraint.is === 'any')) return false;
    const own = [...rules, ...demands].filter(({ root }) => root === declaredIn);
    const saysSomething = ({ values }: Each): boolean => values.is !== 'all' || values.parts.length > 0;
    const declaring = own.filter((each) => each.key !== undefined || saysSomething(each));
    const isDeclared = (key: string): boolean => declaring.some((each) => isAbout(each, key));
    return demands.some(({ key, root }) => typeof key === 'string' && root !== declaredIn && !isDeclared(key));
  }

  #member({ path, like }: Goal, key: Key, constraints: Constraint[]): unknown {
    this.#count();
    return this.#find(constraints, { path: [...path, key], like: dig(like, key) });
  }

  /** Every key that is named, and one new key from each group that the rules treat alike. */
  #keysFor(goal: Goal, { key, keys }: Each, members: Members): Key[] {
    if (key !== undefined) return [key];
    const every = testsOf(goal, 'each').flat();
    const named = new Set([...every.flatMap((each) => each.key ?? []), ...members.keys()]);
    const newKey = (group: Constraint[]): Key | undefined =>
      this.#find(group, { path: [], like: goal.type === 'array' ? 0 : 'extra' }) as Key | undefined;
    let groups = [[...(goal.type === 'array' ? INDEX : TEXT), keys, not(among([...named]))]];
    for (const each of every.filter((other) => other.key === undefined && other.keys !== keys)) {
      const halves = groups.flatMap((group) => [each.keys, not(each.keys)].map((half) => [...group, half]));
      groups = halves.filter((group) => newKey(group) !== undefined);
    }
    return [...[...named].filter((each) => holds(keys, each)), ...groups.flatMap((group) => newKey(group) ?? [])];
  }

  #object(goal: Goal, demanded: Members): unknown {
    const { least, most } = sizeOf(goal);
    const [rules] = testsOf(goal, 'each');
    const members = new Map(demanded);
    for (const [key, value] of Object.entries(membersOf(goal.like))) {
      const own = rulesFor(rules, key);
      if (!members.has(key) && members.size < most && own.every((rule) => holds(rule, value))) members.set(key, own);
    }
    while (members.size < least) {
      const key = this.#keysFor(goal, { is: 'each', keys: ALWAYS, values: NEVER }, members).find(
        (each) => !members.has(each) && this.#member(goal, each, rulesFor(rules, each)) !== undefined,
      );
      if (key === undefined) return undefined;
      members.set(key, rulesFor(rules, key));
    }
    if (members.size > most) return undefined;
    const order = new Set([...rules.flatMap(({ key }) => key ?? []), ...members.keys()]);
    const keys = [...order].filter((key) => members.has(key));
    return Object.fromEntries(keys.map((key) => [key, this.#member(goal, key, members.get(key) ?? [])]));
  }

  #array(goal: Goal, members: Members): unknown {
    const { least, most } = sizeOf(goal);
    const [rules] = testsOf(goal, 'each');
    const [isUnique, repeats] = testsOf(goal, 'unique').map((tests) => tests.length > 0);
    const ends = [...members.keys()].map((index) => Number(index) + 1);
    const length = Math.max(least, repeats ? 2 : 0, Math.min(listOf(goal.like).length, most), ...ends);
    if (length > most || (isUnique && repeats)) return undefined;
    if (length > LONGEST) return this.#giveUp();
    const at = (index: number): Constraint[] => members.get(index) ?? rulesFor(rules, index);
    const items: unknown[] = [];
    for (let index = 0; index < length; index++) {
      const added = isUnique ? [not(among(items))] : repeats && index < 2 ? (index === 0 ? at(1) : [among(items)]) : [];
      const item = this.#member(goal, index, [...at(index), ...added]);
      if (item !== undefined) items.push(item);
      else {
        // Where items differ by position, other values for the earlier ones might have left room for this one.
        const isUniform = members.size === 0 && rules.every(({ key }) => key === undefined);
        return isUniform || this.#member(goal, index, at(index)) === undefined ? undefined : this.#giveUp();
      }
    }
    return items;
  }
}

function rulesFor(rules: Each[], key: Key): Constraint[] {
  return rules.filter((rule) => isAbout(rule, key)).map(({ values }) => values);
}

function firstFound<Item, Found>(items: Iterable<Item>, find: (item: Item) => Found | undefined): Found | undefined {
  for (const item of items) {
    const found = find(item);
    if (found !== undefined) return found;
  }
  return undefined;
}
