import { parseQuery, type Searchable, type Test } from '../../common/query.ts';
import { isFailure } from '../../events/digest.ts';
import { heldAt } from '../calls/calls.ts';
import { wasRefused } from '../calls/results.ts';
import { storyTexts } from '../calls/story.ts';
import { describeAction } from '../model/actions.ts';
import { frameLabel } from '../model/surface.ts';
import type { CallRow, Model, Row } from '../model/types.ts';
import { findingsOn } from '../resources/findings.ts';
import { effectsOf } from '../resources/values.ts';

const KINDS_IN_GROUP = {
  calls: ['call'],
  changes: ['change', 'push', 'reading', 'error'],
  reads: ['access'],
  registrations: ['registration'],
  navigations: ['navigation'],
  console: ['console'],
  suppressed: ['suppressed'],
} satisfies Record<string, Row['kind'][]>;

/** The groups of rows that the Timeline's chips choose between. */
export const ROW_GROUPS = Object.keys(KINDS_IN_GROUP) as RowGroup[];
export type RowGroup = keyof typeof KINDS_IN_GROUP;

function statusWords(row: CallRow): (string | undefined)[] {
  return [row.status, isFailure(row.status) ? 'failed' : undefined, wasRefused(row) ? 'refused' : undefined];
}

function textsOf(row: Row): (string | undefined)[] {
  switch (row.kind) {
    case 'call':
      return [
        row.name,
        ...statusWords(row),
        row.caller,
        row.override && 'overridden',
        heldAt(row) && 'held',
        row.input.json,
        row.output?.json,
        row.nextPage?.json,
        row.lateError?.message,
        row.replaced ? 'replaced' : undefined,
        ...storyTexts(row),
        ...effectsOf(row).flatMap(({ uri, summary }) => [uri, summary]),
      ];
    case 'change':
    case 'push':
    case 'reading':
      return [
        row.resource.uri,
        row.value?.json,
        row.cause ? describeAction(row.cause) : 'background',
        ...row.findings.map(({ rule }) => rule),
      ];
    case 'suppressed':
      return [row.resource.uri, 'push suppressed'];
    case 'error':
      return [row.resource.uri, row.error.name, row.error.message];
    case 'access':
      return [row.event.uri, row.event.access, row.event.caller, row.event.value?.json, row.event.error?.message];
    case 'registration':
      return [row.name, `${row.subject} ${row.change}`, row.reason, row.error?.name, row.error?.message];
    case 'navigation':
      return [row.url, row.how];
    case 'console':
      return [row.line];
    case 'gap':
      return ['events dropped'];
  }
}

function toolNameOf(row: Row): string | undefined {
  return row.kind === 'call' || (row.kind === 'registration' && row.subject === 'tool') ? row.name : undefined;
}

const ROWS: Searchable<Row> = {
  texts: textsOf,
  keys: {
    status: (row) => (row.kind === 'call' ? statusWords(row) : []),
    tool: (row) => [toolNameOf(row)],
    caller: (row) => [row.kind === 'call' ? row.caller : row.kind === 'access' ? row.event.caller : undefined],
    frame: (row, wanted) => [wanted !== 'top' || row.document.top ? frameLabel(row.document) : undefined],
  },
};

export function hasSuppressed({ resourceLogs }: Model): boolean {
  return [...resourceLogs.values()].some((log) => findingsOn(log, 'suppressed-push').length > 0);
}

/** Filters one model's Timeline, testing each row again only when it has changed. */
export class RowFilter {
  readonly #model: Model;
  readonly #tests: Test<Row>[];
  /** By ordinal, from the model's first: the revision that was tested, plus one, and negative if the row failed. */
  readonly #outcomes: number[] = [];

  constructor(model: Model, query: string, groups: readonly RowGroup[] = []) {
    // Whatever a gap has lost may have been of any kind.
    const kinds = new Set(['gap', ...groups.flatMap((group) => KINDS_IN_GROUP[group])]);
    const inGroups: Test<Row> = ({ kind }) => kinds.has(kind);
    const isSpelt = (value: string): boolean => model.made.some((row) => toolNameOf(row) === value);
    this.#model = model;
    this.#tests = [...(groups.length > 0 ? [inGroups] : []), ...parseQuery(query, { ...ROWS, isSpelt })];
  }

  rows(): readonly Row[] {
    // A store that tells every subscriber of every write makes many suppressed pushes, so they must be asked for.
    if (this.#tests.length === 0) {
      const { rows } = this.#model;
      return hasSuppressed(this.#model) ? rows.filter(({ kind }) => kind !== 'suppressed') : rows;
    }
    const first = this.#model.made[0]?.ordinal ?? 0;
    while (this.#outcomes.length < this.#model.nextOrdinal - first) this.#outcomes.push(0);
    return this.#model.rows.filter((row) => {
      const [index, stamp] = [row.ordinal - first, row.revision + 1];
      if (Math.abs(this.#outcomes[index] ?? 0) !== stamp) {
        this.#outcomes[index] = this.#tests.every((test) => test(row)) ? stamp : -stamp;
      }
      return this.#outcomes[index] === stamp;
    });
  }
}
