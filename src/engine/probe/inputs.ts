// The cases that a tool's schema calls for, and an input for each.
import { type JsonObject, membersOf } from '../../common/json.ts';
import { getOrCreate, sortedBy } from '../../common/maps.ts';
import type { Tool } from '../model/types.ts';
import {
  all,
  ALWAYS,
  among,
  type Constraint,
  constraintOf,
  type Each,
  holds,
  type JsonType,
  type Key,
  member,
  NEVER,
  not,
  ofType,
  waysToBreak,
} from '../schema/constraints.ts';
import { ValueFinder } from '../schema/find-value.ts';
import { checkValue } from '../schema/validate.ts';
import { isIdName, type KnownValues, type Shuffle } from './known-values.ts';
import { LikelyValues } from './likely-values.ts';

const STEPS = 100_000;
const DEEPEST = 4;
const MOST_PLACES = 3000;
const LONGEST = { string: 10_000, array: 500 };
/** The known values that are tried for a parameter among the first cases. A read-only tool gets the rest afterwards. */
const FIRST_KNOWN = 3;
const OBJECT = ofType('object');

const exactly = (size: number): Constraint =>
  all({ is: 'minSize', limit: size }, not({ is: 'minSize', limit: size + 1 }));
const is = (...values: unknown[]): Constraint[] => values.map((value) => among([value]));
/** The longest that fits. Code that cuts text by length splits a pair in one of the two, wherever it cuts. */
const emoji = (start: string): Constraint => among([150, 50, 20, 8, 2].map((count) => start + '😀'.repeat(count)));

/** The values of each type that break real code. */
const EDGES: Record<JsonType, Constraint[]> = {
  string: [...is('', 'a'), among(['Zoë Ñandú 東京', 'é']), emoji('é'), emoji(''), ...is(`O'Neil & "Co" (50% +[`)],
  number: is(0, -1, 1.5, 1000),
  boolean: is(true, false),
  array: [0, 1, 2].map(exactly),
  object: [exactly(0)],
  null: [ALWAYS],
};

/** The same seed gives the same orders. */
export function shuffler(seed: number): Shuffle {
  let state = (Math.abs(seed) % 2_147_483_646) + 1;
  const random = (): number => (state = (state * 48_271) % 2_147_483_647);
  return (items) => sortedBy(items, random);
}

/** The first of each list, then the second of each, and so on, so that a long list cannot crowd out the others. */
function interleave<Item>(lists: Item[][]): Item[] {
  const places = lists.flatMap((list) => [...list.entries()]);
  return sortedBy(places, ([index]) => index).map(([, item]) => item);
}

/** A member that the rule is about, and that meets `wanted`. */
function having(rule: Each, wanted: Constraint): Constraint {
  return not({ ...rule, values: not(wanted) });
}

function memberRuleIn(demand: Constraint): Each | undefined {
  return demand.is === 'when' && demand.part.is === 'each' && demand.part.key !== undefined ? demand.part : undefined;
}

/** One thing to try: what the input must be like, beyond fitting the schema. */
export type Case = Constraint;

export class Inputs {
  readonly #tool: Tool;
  readonly #constraint: Constraint;
  /** For each parameter, that it is there. */
  readonly #members: Case[];
  readonly everyMember: Case;
  readonly #guess: () => LikelyValues;
  /** As of the last `cases()`, since the site shows more as a probe goes on. */
  #likely: LikelyValues;

  constructor(tool: Tool, known: KnownValues, shuffle: Shuffle) {
    this.#tool = tool;
    this.#constraint = constraintOf(tool.inputSchema);
    this.#members = waysToBreak(this.#constraint).flatMap((way) => {
      const rule = memberRuleIn(not(way));
      return rule && rule.values !== NEVER ? [having(rule, ALWAYS)] : [];
    });
    this.everyMember = all(...this.#members);
    this.#guess = () => new LikelyValues((parameter) => known.suiting(parameter, tool.name, shuffle));
    this.#likely = this.#guess();
  }

  /** `first` holds the cases that most often break code, and `rest` is for the calls that those leave over. */
  cases(): { first: Case[]; rest: Case[] } {
    this.#likely = this.#guess();
    const members = this.#members;
    const edges = this.#walk(true, (values) =>
      values.slice(0, values.some((value) => /^\d{4}-\d\d-/.test(String(value))) ? 7 : FIRST_KNOWN),
    );
    const rest = this.#walk(false, (values) => values);
    const allButOne = members.map((one) => all(not(one), ...members.filter((other) => other !== one)));
    return { first: [ALWAYS, this.everyMember, ...edges], rest: [...allButOne, ...rest] };
  }

  /** A valid input for a case, as close to `base` as it can be. Undefined if the schema allows none. */
  valid(wanted: Case, base?: unknown): unknown {
    const input = this.#finder().find([OBJECT, wanted, this.#constraint], base);
    return input !== undefined && this.isValid(input) ? input : undefined;
  }

  isValid(input: unknown): boolean {
    const { problems, unchecked } = checkValue(this.#tool.inputSchema, input);
    return problems.length + unchecked.length === 0 && holds(this.#constraint, input);
  }

  /** Inputs that each break the schema in one way, a different kind of way first. */
  *invalid(base: unknown): Generator {
    const kinds = new Map<string, Constraint[]>();
    for (const way of waysToBreak(this.#constraint)) {
      const part = not(way);
      const rule = memberRuleIn(part);
      const inner = rule ? waysToBreak(rule.values) : [];
      for (const each of inner) getOrCreate(kinds, not(each).is, () => []).push(having(rule as Each, each));
      if (!rule) getOrCreate(kinds, part.is === 'when' ? `object ${part.part.is}` : '', () => []).push(way);
    }
    for (const way of interleave([...kinds.values()])) {
      const input = this.#finder().find([OBJECT, way], base);
      if (input !== undefined && checkValue(this.#tool.inputSchema, input).problems.length > 0) yield input;
    }
  }

  /** Whether it names something on the site. Cut short, it would name nothing, or a thing that a write must not reach. */
  isReal = (value: unknown): boolean =>
    [...this.#likely.byPath].some(
      ([path, values]) => (this.#tool.safety !== 'read' || isIdName(path)) && values.includes(value),
    );

  /** The input with its ids replaced by ones that are not among `used`, as when a tool has used up a slot or a record. */
  withOtherIds(input: unknown, used: ReadonlySet<unknown>): unknown {
    const swaps = Object.keys(membersOf(input)).flatMap((name) => {
      const other = isIdName(name) ? this.#likely.byPath.get(name)?.find((value) => !used.has(value)) : undefined;
      return other === undefined ? [] : [having(member(name, ALWAYS), among([other]))];
    });
    return swaps.length > 0 ? this.valid(all(...swaps), input) : undefined;
  }

  #finder(): ValueFinder {
    const suggest = (path: Key[], schemas: JsonObject[]): unknown[] => [...this.#likely.at(path, schemas), 'test'];
    return new ValueFinder({ steps: STEPS, suggest });
  }

  #walk(withEdges: boolean, choose: (likely: unknown[]) => unknown[]): Case[] {
    let places = 0;
    const visit = (constraint: Constraint, path: Key[], around: Constraint[]): Case[] => {
      if (++places > MOST_PLACES || path.length > DEEPEST || around.includes(constraint)) return [];
      const within = (part: Constraint): Case[] => visit(part, path, [...around, constraint]);
      if (constraint.is === 'all') {
        const likely = constraint.schema ? this.#likely.at(path, [constraint.schema]) : [];
        const fitting = likely.filter((value) => holds(constraint, value));
        return interleave([is(...choose(fitting)), ...constraint.parts.map(within)]);
      }
      if (constraint.is === 'any') {
        return interleave(constraint.parts.map((part) => [part, ...within(part).map((each) => all(part, each))]));
      }
      if (constraint.is === 'when') return within(constraint.part).map((each) => all(ofType(constraint.type), each));
      if (constraint.is === 'each') {
        const { key, values } = constraint;
        const inner = visit(values, [...path, key ?? 0], []).map((each) => having(constraint, each));
        return key === undefined || !withEdges ? inner : [having(constraint, ALWAYS), member(key, NEVER), ...inner];
      }
      return withEdges ? this.#edges(constraint, path, around) : [];
    };
    return visit(this.#constraint, [], []);
  }

  #edges(constraint: Constraint, path: Key[], around: Constraint[]): Case[] {
    const isNegated = constraint.is === 'not';
    const inner = isNegated ? constraint.part : constraint;
    if (inner.is === 'minSize') {
      const size = inner.limit - Number(isNegated);
      const isText = around.some((outer) => outer.is === 'when' && outer.type === 'string');
      return size <= LONGEST[isText ? 'string' : 'array'] ? [exactly(size)] : [];
    }
    if (inner.is === 'minimum' || inner.is === 'maximum') {
      const inwards = (inner.is === 'minimum') === isNegated ? -1 : 1;
      return [among([0, 0.01, 0.5, 1].map((step) => inner.limit + inwards * step))];
    }
    if (constraint.is === 'enum') return is(...constraint.values.values());
    if (constraint.is !== 'type') return [];
    // An id that is empty or odd is soon refused, and a write with an empty one may reach a whole collection.
    const isId = isIdName(String(path.findLast((key) => typeof key === 'string') ?? ''));
    const edgesOf = (type: JsonType): Case[] =>
      isId && (type === 'string' || type === 'number')
        ? EDGES[type].slice(0, this.#tool.safety === 'read' ? 3 : 0)
        : EDGES[type];
    return interleave(constraint.types.map((type) => edgesOf(type).map((edge) => all(ofType(type), edge))));
  }
}
