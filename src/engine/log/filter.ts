import { isFailure } from '../../events/digest.ts';
import { frameLabel } from '../model/surface.ts';
import type { Model, Row } from '../model/types.ts';

type Test = (row: Row) => boolean;

/** The groups of rows that the Timeline's chips choose between. */
export const ROW_GROUPS = ['calls', 'changes', 'reads', 'registrations', 'navigations', 'console'] as const;
export type RowGroup = (typeof ROW_GROUPS)[number];

const GROUP_OF: Record<Row['kind'], RowGroup | undefined> = {
  call: 'calls',
  change: 'changes',
  push: 'changes',
  reading: 'changes',
  suppressed: 'changes',
  error: 'changes',
  access: 'reads',
  registration: 'registrations',
  navigation: 'navigations',
  console: 'console',
  // Whatever was lost may have been of any kind.
  gap: undefined,
};

function textsOf(row: Row): (string | undefined)[] {
  switch (row.kind) {
    case 'call':
      return [row.name, row.input.json, row.output?.json, row.error?.name, row.error?.message];
    case 'change':
    case 'push':
    case 'reading':
      return [row.resource.uri, row.value?.json, row.cause?.label];
    case 'suppressed':
      return [row.resource.uri, 'push suppressed'];
    case 'error':
      return [row.resource.uri, row.error.name, row.error.message];
    case 'access':
      return [row.event.uri, row.event.access, row.event.value?.json, row.event.error?.message];
    case 'registration':
      return [row.name, row.change, row.reason, row.error?.name, row.error?.message];
    case 'navigation':
      return [row.url, row.how];
    case 'console':
      return [row.line];
    case 'gap':
      return [];
  }
}

function escapePattern(text: string): string {
  return text.replace(/[$()*+.?[\\\]^{|}]/g, '\\$&');
}

function contains(text: string): Test {
  // Values are held as JSON, where a quote or a backslash is escaped, and twice so inside MCP text content.
  const once = JSON.stringify(text).slice(1, -1);
  const spellings = new Set([text, once, JSON.stringify(once).slice(1, -1)]);
  const pattern = new RegExp([...spellings].map(escapePattern).join('|'), 'i');
  return (row) => textsOf(row).some((field) => field !== undefined && pattern.test(field));
}

function toolNameOf(row: Row): string | undefined {
  return row.kind === 'call' || (row.kind === 'registration' && row.subject === 'tool') ? row.name : undefined;
}

function callerOf(row: Row): string | undefined {
  return row.kind === 'call' ? row.caller : row.kind === 'access' ? row.event.caller : undefined;
}

/** A quoted value must match whole. Any other matches in part, so that results narrow as it is typed. */
function keyed(key: string, value: string, exact: boolean): Test | undefined {
  const wanted = value.toLowerCase();
  const matches = (field: string | undefined): boolean =>
    exact ? field === value : (field?.toLowerCase().includes(wanted) ?? false);
  switch (key.toLowerCase()) {
    case 'status':
      return (row) =>
        row.kind === 'call' && (matches(row.status) || (isFailure(row.status) && 'failed'.startsWith(wanted)));
    case 'tool':
      return (row) => matches(toolNameOf(row));
    case 'caller':
      return (row) => matches(callerOf(row));
    case 'frame':
      return (row) => (wanted === 'top' ? row.document.top : matches(frameLabel(row.document)));
    default:
      return undefined;
  }
}

const TERM = /(-?)(?:(\w+):)?(?:"((?:[^"\\]|\\.)*)"(?=\s|$)|(\S*))/g;

/** Every term must match: words, "phrases", `status:`, `tool:`, `caller:` and `frame:`, each negated by `-`. */
function parseQuery(query: string): Test[] {
  return [...query.matchAll(TERM)].flatMap(([term, minus, key, quoted, bare]): Test[] => {
    const value = quoted?.replace(/\\(["\\])/g, '$1') ?? bare ?? '';
    const test = key ? keyed(key, value, quoted !== undefined) : undefined;
    if (!value && (test || !key)) return [];
    const passes = test ?? contains(key ? term.slice(minus?.length) : value);
    return [minus ? (row) => !passes(row) : passes];
  });
}

/** A term that matches exactly this value. */
export function exactTerm(key: 'status' | 'tool' | 'caller' | 'frame', value: string): string {
  return `${key}:"${value.replace(/["\\]/g, '\\$&')}"`;
}

/** Filters one model's Timeline, testing each row again only when it has changed. */
export class RowFilter {
  readonly #model: Model;
  readonly #tests: Test[];
  /** By ordinal: the revision that was tested, plus one, and negative if the row failed. */
  readonly #verdicts: number[] = [];

  constructor(model: Model, query: string, groups: readonly RowGroup[] = []) {
    const inGroups: Test = (row) => groups.some((group) => group === (GROUP_OF[row.kind] ?? group));
    this.#model = model;
    this.#tests = [...(groups.length > 0 ? [inGroups] : []), ...parseQuery(query)];
  }

  rows(): readonly Row[] {
    if (this.#tests.length === 0) return this.#model.rows;
    while (this.#verdicts.length < this.#model.made.length) this.#verdicts.push(0);
    return this.#model.rows.filter((row) => {
      const stamp = row.revision + 1;
      if (Math.abs(this.#verdicts[row.ordinal] ?? 0) !== stamp) {
        this.#verdicts[row.ordinal] = this.#tests.every((test) => test(row)) ? stamp : -stamp;
      }
      return this.#verdicts[row.ordinal] === stamp;
    });
  }
}
