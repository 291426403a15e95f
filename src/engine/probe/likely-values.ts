// The values that a tool is likeliest to accept for a parameter: from its schema, the calendar and the site.
import { digText, type JsonObject, listOf } from '../../common/json.ts';
import { getOrCreate } from '../../common/maps.ts';
import type { Key } from '../schema/constraints.ts';
import { isIdName, type Parameter, wordsIn } from './known-values.ts';

const DAY_MS = 86_400_000;

/** Monday to Sunday of the week after next: in the future everywhere, and the same for a week at a time. */
function comingWeek(): string[] {
  const monday = Date.now() + (14 - ((new Date().getUTCDay() + 6) % 7)) * DAY_MS;
  return [0, 5, 6, 1, 2, 3, 4].map((day) => new Date(monday + day * DAY_MS).toISOString().slice(0, 10));
}

function datesFor(name: string, schemas: JsonObject[], description: string): string[] {
  const formats = schemas.map(({ format }) => format);
  const words = wordsIn(name);
  // So that a range ends after it begins.
  const isEnd = words.some((word) => /^(?:to|end|until|before|out|checkout|return)$/.test(word));
  const week = isEnd ? comingWeek().reverse() : comingWeek();
  if (formats.includes('date-time')) return week.map((day) => `${day}T10:00:00Z`);
  const isDay =
    formats.includes('date') || /YYYY-MM-DD/i.test(description) || /^(?:date|day)$/.test(words.at(-1) ?? '');
  const isSpelt = schemas.some(({ pattern }) => typeof pattern === 'string' && /\{4\}.*-.*-/.test(pattern));
  return isDay || isSpelt ? week : [];
}

/** As in "Ticket id, such as T-1". */
function examplesIn(description: string): string[] {
  const examples = description.matchAll(
    /(?:such as|e\.g\.,?|for example,?|like) +(?:["'`“]([^"'`”]{1,80})["'`”]|([\w@.:/-]*\w))/gi,
  );
  return [...examples].map(([, quoted, bare = '']) => quoted ?? bare);
}

export class LikelyValues {
  /** By parameter, such as `filter/id`, all that it has been given. */
  readonly byPath = new Map<string, unknown[]>();
  readonly #suiting = new Map<string, unknown[]>();

  /** `known` gives the values that the site has shown and that suit a parameter. */
  constructor(private readonly known: (parameter: Parameter) => unknown[]) {}

  /** The likeliest first. */
  at(path: Key[], schemas: JsonObject[]): unknown[] {
    const keys = path.filter((key) => typeof key === 'string');
    const name = keys.at(-1);
    if (name === undefined) return [];
    const description = schemas.flatMap((schema) => digText(schema, 'description') ?? []).join(' ');
    const given = schemas.flatMap((schema) => [...listOf(schema.examples), schema.example, schema.default]);
    const shown = [...given.filter((value) => value !== undefined), ...examplesIn(description)];
    const isNumber = schemas.some(({ type }) => type === 'integer' || type === 'number');
    const isText = schemas.some(({ type }) => type === 'string');
    const parameter = { keys, description };
    const real = getOrCreate(this.#suiting, JSON.stringify(parameter), () => this.known(parameter)).map((value) =>
      isNumber && Number.isFinite(Number(value)) ? Number(value) : isText ? String(value) : value,
    );
    const dates = datesFor(name, schemas, description);
    const values = isIdName(name) ? [...real, ...shown] : [...dates, ...shown, ...real];
    const likely = [...new Set([...(this.byPath.get(keys.join('/')) ?? []), ...values])];
    this.byPath.set(keys.join('/'), likely);
    return likely;
  }
}
