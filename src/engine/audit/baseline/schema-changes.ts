// Compares two schemas by the values that they take and by what they tell an agent, however either is spelt.
import { fromFirstDifference } from '../../../common/diff-words.ts';
import { canonical, childPointer, dig, type JsonObject, membersOf, pointerSteps } from '../../../common/json.ts';
import { getOrCreate } from '../../../common/maps.ts';
import { quote } from '../../../common/text.ts';
import { ALWAYS, areAlike, constraintOf, holds, ofType, waysToBreak } from '../../schema/constraints.ts';
import { ValueFinder } from '../../schema/find-value.ts';
import { FORMATS } from '../../schema/formats.ts';
import { parsedSchema, partsOf } from '../../schema/source.ts';
import { validate } from '../../schema/validate.ts';
import type { Evidence } from '../types.ts';

export interface Change extends Evidence {
  /** `breaking`: a call that worked could now fail, or the tool is less safe. `unchecked`: that could not be ruled out. */
  kind: 'breaking' | 'unchecked' | 'other';
}

const STEPS = 1_000_000;
const PLACES = 20_000;
const SHOWN_LENGTH = 200;
const QUOTED_LENGTH = 2000;
const LEAD_IN = 15;
const NOTES =
  /^(?:title|description|default|examples?|deprecated|(?:read|write)Only|format|enumNames|content[A-Z].*|x-.*)$/;

/** A side that is undefined had nothing there. `harm` says why the change is a breaking one. */
export function changeAt(pointer: string | undefined, before: unknown, after: unknown, harm?: string): Change {
  const sides = fromFirstDifference(before, after, LEAD_IN).map((side) => quote(side, SHOWN_LENGTH));
  const text = `${harm ?? (before === undefined ? 'New' : 'Changed')}: ${sides.join(' → ')}.`;
  return { pointer, text, kind: harm ? 'breaking' : 'other' };
}

interface Refused {
  /** By its pointer, one for each place in the schema. */
  values: Map<string, { value: string; reason: string }>;
  gaveUp: boolean;
}

/** Values that one schema takes and the other refuses. */
function refusedValues(taker: unknown, refuser: unknown, at: string, declaredIn?: unknown): Refused {
  const finder = new ValueFinder({ steps: STEPS, declaredIn });
  // Arguments are an object, whatever the schema says.
  const within = at === '/inputSchema' ? ofType('object') : ALWAYS;
  const found: Refused['values'] = new Map();
  const values: unknown[] = [];
  try {
    const taken = constraintOf(taker);
    const demands = waysToBreak(taken);
    for (const way of waysToBreak(constraintOf(refuser))) {
      if (demands.some((old) => areAlike(old, way))) continue;
      const value = finder.find([within, way, taken]);
      if (value === undefined) continue;
      if (holds(way, value) && validate(taker, value).length === 0) values.push(value);
      else finder.gaveUp = true;
    }
  } catch (error) {
    // References that lead in a circle, or through thousands of others.
    if (!(error instanceof RangeError)) throw error;
    finder.gaveUp = true;
  }
  for (const value of values) {
    const [problem = { pointer: '', message: 'A value does not fit its format.' }] = validate(refuser, value);
    const steps = pointerSteps(problem.pointer);
    const pointer = steps.reduce(
      (parent, step, depth) =>
        Array.isArray(dig(value, ...steps.slice(0, depth)))
          ? `${parent}/items`
          : childPointer(`${parent}/properties`, step),
      at,
    );
    const reason = [problem.pointer, problem.message].filter(Boolean).join(': ');
    if (!found.has(pointer)) found.set(pointer, { value: quote(value, QUOTED_LENGTH), reason });
  }
  return { values: found, gaveUp: finder.gaveUp };
}

/** The schemas of a list's items, and of the members that have no name of their own. */
function unnamedParts(schema: JsonObject): unknown[] {
  const { prefixItems, items, additionalItems, additionalProperties, patternProperties: byPattern } = schema;
  return [prefixItems, items, additionalItems, additionalProperties, Object.values(membersOf(byPattern))].flat();
}

/** Parameters that came or went, and changes to descriptions, defaults and the like. Undefined if it gave up. */
function wordingChanges(roots: unknown[], at: string): Change[] | undefined {
  const changes: Change[] = [];
  const numbers = new Map<JsonObject, number>();
  const numberOf = (part: JsonObject): number => numbers.get(part) ?? numbers.set(part, numbers.size).size - 1;
  const seen = new Set<string>();
  const places = [{ pointer: at, schemas: roots.map((root) => [root]) }];
  for (const { pointer, schemas } of places) {
    const sides = schemas.map((own, side) => partsOf(roots[side], own, ['allOf', 'anyOf', 'oneOf', 'then', 'else']));
    if (seen.size === seen.add(sides.map((parts) => parts.map(numberOf).join()).join(' ')).size) continue;
    if (seen.size > PLACES) return undefined;
    const under = (...keys: string[]): unknown[][] =>
      sides.map((parts) => parts.map((part) => dig(part, ...keys)).filter((value) => value !== undefined));
    const keysUnder = (...keys: string[]): Set<string> =>
      new Set(under(...keys).flatMap((values) => values.flatMap((value) => Object.keys(membersOf(value)))));

    for (const note of [...keysUnder()].filter((keyword) => NOTES.test(keyword))) {
      const [before, after] = under(note).map((values) => {
        // A known format is a demand, and is compared as one.
        const told = values.filter((value) => note !== 'format' || !FORMATS.has(value));
        const distinct = [...new Set(told.map(canonical))].sort().map((json): unknown => JSON.parse(json));
        return distinct.length > 1 ? distinct : distinct[0];
      });
      if (canonical(before) !== canonical(after)) changes.push(changeAt(childPointer(pointer, note), before, after));
    }
    for (const name of keysUnder('properties')) {
      const place = { pointer: childPointer(`${pointer}/properties`, name), schemas: under('properties', name) };
      const [before, after] = place.schemas.map(([first]) => first);
      if (before === undefined || after === undefined) changes.push(changeAt(place.pointer, before, after));
      else places.push(place);
    }
    places.push({ pointer: `${pointer}/items`, schemas: sides.map((parts) => parts.flatMap(unnamedParts)) });
  }
  return changes;
}

/** Both schemas must be sorted. Only a change to an input schema can be a breaking one. */
export function schemaChanges(old: unknown, now: unknown, member: 'inputSchema' | 'outputSchema'): Change[] {
  if (canonical(old) === canonical(now)) return [];
  const [before, after] = [old, now].map((schema) => parsedSchema(schema) ?? {});
  const [at, isInput] = [`/${member}`, member === 'inputSchema'];
  const [narrowed, widened] = [refusedValues(before, after, at), refusedValues(after, before, at)];
  // A new optional parameter narrows an open object, but only by values that nobody had reason to send.
  const lost = narrowed.values.size > 0 ? refusedValues(before, after, at, before) : narrowed;
  const reworded = wordingChanges([before, after], at);

  const changes = new Map<unknown, Change>();
  const add = (change: Change): unknown => getOrCreate(changes, change.pointer, () => change);
  for (const [pointer, { value, reason }] of lost.values) {
    add({ pointer, text: `No longer allowed: ${value}. ${reason}`, kind: isInput ? 'breaking' : 'other' });
  }
  if (lost.gaveUp && changes.size === 0) {
    const text = 'The schema has changed, and is too involved to show that it takes all that it did.';
    add({ pointer: at, text, kind: isInput ? 'unchecked' : 'other' });
  }
  for (const change of reworded ?? []) add(change);
  for (const [pointer, { value }] of widened.values)
    add({ pointer, text: `Now also allowed: ${value}.`, kind: 'other' });
  const mayDiffer = narrowed.values.size > 0 || widened.gaveUp || !reworded;
  return changes.size === 0 && mayDiffer ? [changeAt(at, before, after)] : [...changes.values()];
}
