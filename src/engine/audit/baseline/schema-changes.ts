import { canonical, childPointer, dig, isRecord, type JsonObject, listOf, membersOf } from '../../../common/json.ts';
import { objectsIn, refTarget } from '../../schema/source.ts';

/** One place in a definition. A side that is undefined had nothing there. */
export interface Change {
  pointer: string;
  before: unknown;
  after: unknown;
  /** Why a call that worked could now fail, or how the tool is less safe. */
  harm?: string;
}

/** References may lead in a circle, or fan out without end. */
const FOLLOWED_REFERENCES = 1000;
const LOWER_BOUNDS = /^(?:min[A-Z]|minimum|exclusiveMinimum)/;
const UPPER_BOUNDS = /^(?:max[A-Z]|maximum|exclusiveMaximum)/;
const SUBSCHEMAS = new Set([
  'items',
  'additionalProperties',
  'additionalItems',
  'propertyNames',
  'unevaluatedProperties',
]);
/** Keywords that can only refuse, and that are too involved to compare by what they let through. */
const DEMANDS = new Set(
  `pattern format not if then else contains prefixItems patternProperties dependentRequired dependentSchemas dependencies $ref`.split(
    ' ',
  ),
);

function typesOf({ type }: JsonObject): unknown[] | undefined {
  return type === undefined ? undefined : [type].flat();
}

function choicesOf(schema: JsonObject): unknown[] | undefined {
  return 'const' in schema ? [schema['const']] : Array.isArray(schema['enum']) ? schema['enum'] : undefined;
}

/** Whether every member of `before` is in `after`. Undefined stands for everything. */
function covers(before: unknown[] | undefined, after: unknown[] | undefined): boolean {
  const kept = new Set(after?.map(canonical));
  return !after || before?.every((item) => kept.has(canonical(item))) === true;
}

/** Why a changed keyword may refuse what was valid. */
function harmOf(keyword: string, before: JsonObject, after: JsonObject): string | undefined {
  const [old, now] = [before[keyword], after[keyword]];
  if (now === undefined) return undefined;
  if (keyword === 'type') {
    const types = typesOf(after) ?? [];
    const known = typesOf(before) ?? choicesOf(before)?.map((choice) => (choice === null ? 'null' : typeof choice));
    return covers(known, types.includes('number') ? [...types, 'integer'] : types)
      ? undefined
      : 'A type is no longer accepted';
  }
  if (keyword === 'enum' || keyword === 'const') {
    return covers(choicesOf(before), choicesOf(after)) ? undefined : 'A value is no longer accepted';
  }
  if (keyword === 'required') return covers(listOf(now), listOf(old)) ? undefined : 'A parameter is now required';
  const floor = /^min[A-Z]/.test(keyword) ? 0 : -Infinity;
  const isTighter =
    (LOWER_BOUNDS.test(keyword) &&
      Number(now) > Number(old ?? (keyword === 'minimum' ? before['exclusiveMinimum'] : undefined) ?? floor)) ||
    (UPPER_BOUNDS.test(keyword) &&
      Number(now) < Number(old ?? (keyword === 'maximum' ? before['exclusiveMaximum'] : undefined) ?? Infinity)) ||
    (keyword === 'multipleOf' && !Number.isInteger(Number(old) / Number(now))) ||
    (keyword === 'uniqueItems' && now === true);
  if (isTighter) return 'A limit is tighter';
  return DEMANDS.has(keyword) ? 'A rule is new or has changed' : undefined;
}

/** Compares two input schemas by what they accept. Local references are followed, so moving a part into `$defs` is no change. */
class Comparer {
  readonly #roots: [unknown, unknown];
  readonly #open = new Set<string>();
  #followed = 0;

  constructor(before: unknown, after: unknown) {
    this.#roots = [before, after];
  }

  compare(before: unknown, after: unknown, pointer: string): Change[] {
    const references = JSON.stringify([dig(before, '$ref'), dig(after, '$ref')]);
    const refers = references !== '[null,null]';
    if (refers && (this.#open.has(references) || ++this.#followed > FOLLOWED_REFERENCES)) return [];
    if (refers) this.#open.add(references);
    const changes = this.#compareResolved(this.#resolve(before, 0), this.#resolve(after, 1), pointer);
    this.#open.delete(references);
    return changes;
  }

  #resolve(schema: unknown, side: 0 | 1, hops = 10): unknown {
    if (schema === undefined || schema === true) return {};
    if (!isRecord(schema) || typeof schema['$ref'] !== 'string' || hops === 0) return schema;
    const { $ref: _, ...beside } = schema;
    const target = refTarget(this.#roots[side], schema['$ref']);
    return isRecord(target) ? this.#resolve({ ...target, ...beside }, side, hops - 1) : schema;
  }

  #compareResolved(before: unknown, after: unknown, pointer: string): Change[] {
    if (!isRecord(before) || !isRecord(after)) {
      const harm = before === false ? undefined : 'Less is accepted here';
      const shown = (schema: unknown): unknown => (canonical(schema) === '{}' ? undefined : schema);
      return canonical(before) === canonical(after)
        ? []
        : [{ pointer, before: shown(before), after: shown(after), harm }];
    }
    const branchesOf = (schema: JsonObject): unknown => schema['anyOf'] ?? schema['oneOf'];
    // A schema that became one of several, or the other way round, is compared as a whole.
    if ((branchesOf(before) === undefined) !== (branchesOf(after) === undefined)) {
      const [olds = [], news = []] = [before, after].map((schema) => {
        const { anyOf: _, oneOf: __, ...beside } = schema;
        return listOf(branchesOf(schema) ?? [{}]).map((branch) => ({ ...beside, ...(isRecord(branch) && branch) }));
      });
      const isHarmless = olds.every((old) => news.some((now) => this.#isHarmless(old, now)));
      return [{ pointer, before, after, harm: isHarmless ? undefined : 'A form of value is no longer accepted' }];
    }
    const keywords = new Set([...Object.keys(before), ...Object.keys(after)]);
    return [...keywords].flatMap((keyword) =>
      this.#compareKeyword(keyword, before, after, childPointer(pointer, keyword)),
    );
  }

  #isHarmless(before: unknown, after: unknown): boolean {
    return !this.compare(before, after, '').some(({ harm }) => harm);
  }

  #compareKeyword(keyword: string, before: JsonObject, after: JsonObject, pointer: string): Change[] {
    const [old, now] = [dig(before, keyword), dig(after, keyword)];
    if (keyword === '$defs' || keyword === 'definitions') return [];
    if (keyword === 'properties') return this.#compareProperties(before, after, pointer);
    if (SUBSCHEMAS.has(keyword)) return this.compare(old, now, pointer);
    if (/^(?:any|one|all)Of$/.test(keyword)) {
      const branches = (schema: JsonObject): unknown[] =>
        listOf(keyword === 'allOf' ? schema['allOf'] : (schema['anyOf'] ?? schema['oneOf']));
      return this.#compareBranches(branches(before), branches(after), pointer, keyword === 'allOf');
    }
    const empty = keyword === 'required' ? [] : undefined;
    if (canonical(old ?? empty) === canonical(now ?? empty) && (old === null) === (now === null)) {
      // What its references lead to may have changed all the same.
      return objectsIn(old).flatMap(({ $ref }) =>
        typeof $ref === 'string' ? this.compare({ $ref }, { $ref }, pointer) : [],
      );
    }
    return [{ pointer, before: old, after: now, harm: harmOf(keyword, before, after) }];
  }

  #compareProperties(before: JsonObject, after: JsonObject, at: string): Change[] {
    const names = [before, after].flatMap(({ properties }) => Object.keys(membersOf(properties)));
    return [...new Set(names)].flatMap((name): Change[] => {
      const [old, now, pointer] = [
        dig(before, 'properties', name),
        dig(after, 'properties', name),
        childPointer(at, name),
      ];
      if (old !== undefined && now !== undefined) return this.compare(old, now, pointer);
      const isRefused = now === undefined && !this.#isHarmless(old, after['additionalProperties']);
      return [{ pointer, before: old, after: now, harm: isRefused ? 'A parameter is no longer accepted' : undefined }];
    });
  }

  /** Of alternatives, each old one needs a new one that takes all it did. Of `allOf`, each new one needs such an old one. */
  #compareBranches(olds: unknown[], news: unknown[], pointer: string, isAll: boolean): Change[] {
    const isSame = (old: unknown, now: unknown): boolean => this.compare(old, now, '').length === 0;
    const gone = olds.filter((old) => !news.some((now) => isSame(old, now)));
    const added = news.filter((now) => !olds.some((old) => isSame(old, now)));
    if (gone.length + added.length === 0) return [];
    const isHarmless = isAll
      ? added.every((now) => [{}, ...olds].some((old) => this.#isHarmless(old, now)))
      : gone.every((old) => news.some((now) => this.#isHarmless(old, now)));
    if (gone.length === 1 && added.length === 1 && !isHarmless) {
      return this.compare(gone[0], added[0], childPointer(pointer, news.indexOf(added[0])));
    }
    return [
      { pointer, before: gone, after: added, harm: isHarmless ? undefined : 'A form of value is no longer accepted' },
    ];
  }
}

/** Both schemas must be sorted. */
export function schemaChanges(before: unknown, after: unknown, pointer: string): Change[] {
  if (canonical(before) === canonical(after)) return [];
  // A tool with no schema is called with an object too.
  return new Comparer(before, after).compare(before ?? { type: 'object' }, after ?? { type: 'object' }, pointer);
}
