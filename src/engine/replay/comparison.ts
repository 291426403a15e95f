// Sets what a call did beside what was recorded, part by part, and lists what differs.
import { diffValues } from '../../common/diff.ts';
import { dig, isRecord, type JsonObject, membersOf, scalarText } from '../../common/json.ts';
import type { Mismatch } from './differences.ts';
import type { Freshness } from './freshness.ts';
import { type ComparedStep, Judge, type Spot } from './judge.ts';
import { idOf, type Pair, pairItems } from './list-items.ts';
import type { StepOutcome } from './outcome.ts';
import { ownIdKey, STAND_IN } from './values.ts';

function descend(spot: Spot, recorded: string | number, live: string | number, how: Pair['how']): Spot {
  const weakest = spot.how === 'guess' || how === 'same' ? spot.how : how;
  return { recorded: [...spot.recorded, recorded], live: [...spot.live, live], how: weakest };
}

export class Comparison {
  readonly expected: StepOutcome;
  readonly actual: StepOutcome;
  /** Knows what this step has shown, and which of its values a later one may send. */
  readonly judge: Judge;
  mismatches: Mismatch[] = [];

  constructor(expected: StepOutcome, actual: StepOutcome, freshness: Freshness, step: ComparedStep) {
    this.expected = expected;
    this.actual = actual;
    this.judge = new Judge(freshness.draft(), step);
    const isCompared = (key: string): boolean =>
      key in expected || (key === 'error' && (expected.status ?? 'threw') !== 'threw');
    const comparable = Object.fromEntries(Object.entries(actual).filter(([key]) => isCompared(key)));
    // With no result to be wrapped, or another status, the wrapping is no news.
    const isOtherEnding = !actual.envelope || (expected.status ?? actual.status) !== actual.status;
    if (expected.envelope && isOtherEnding) comparable['envelope'] = expected.envelope;
    const walk = (): unknown => {
      this.mismatches = [];
      this.judge.sendable.clear();
      return this.#walk(expected, comparable, { recorded: [], live: [], how: 'same' });
    };
    const first = walk();
    // A new id may be mentioned before the place that shows what it is.
    const reconciled = this.mismatches.length > 0 ? walk() : first;
    this.mismatches = [...this.mismatches, ...diffValues(reconciled, comparable)];
  }

  /** Notes each leaf that differs. Gives `expected` with the live leaves, so that only its shape is left to compare. */
  #walk(expected: unknown, actual: unknown, spot: Spot): unknown {
    if (Array.isArray(expected) && Array.isArray(actual)) {
      const role = spot.role === 'own' ? spot.role : undefined;
      return this.#pair(expected, actual, spot).map((pair, at): unknown =>
        pair
          ? this.#walk(expected[at], actual[pair.index], { ...descend(spot, at, pair.index, pair.how), role })
          : expected[at],
      );
    }
    if (!isRecord(expected) || !isRecord(actual)) return this.#leaf(expected, actual, spot);
    const idKey = spot.role === 'within' ? undefined : ownIdKey(expected);
    const inner = spot.role === 'within' || 'id' in expected ? 'within' : undefined;
    const keys = this.#pairKeys(expected, actual, spot);
    const members = Object.entries(expected).map(([key, item]) => {
      const [live, how] = keys.get(key) ?? [key, 'same'];
      const next: Spot = { ...descend(spot, key, live, how), role: key === idKey ? 'own' : inner };
      return [live, this.#walk(item, dig(actual, live), { ...next, holders: [expected, actual] })];
    });
    return Object.fromEntries(members);
  }

  #pair(expected: unknown[], actual: unknown[], { live }: Spot): (Pair | undefined)[] {
    const { freshness, step } = this.judge;
    const ours = expected.map((item) => this.judge.members(item, 'recorded', [...live, 0]));
    const theirs = actual.map((item) => this.judge.members(item, 'live', [...live, 0]));
    const before = dig(step.before, ...live);
    const earlierIds = Array.isArray(before) ? before.map(idOf) : Object.keys(membersOf(before));
    return pairItems(ours, theirs, freshness, step.writes, earlierIds);
  }

  /** Keys with digits may be ids, so their entries pair up as a list's items do. */
  #pairKeys(expected: JsonObject, actual: JsonObject, spot: Spot): Map<string, [string, Pair['how']]> {
    const entriesOf = (map: JsonObject): { id: string; item: unknown }[] =>
      Object.entries(map).flatMap(([id, item]) => (/\d/.test(id) ? { id, item } : []));
    const [ours, theirs] = [entriesOf(expected), entriesOf(actual)];
    const pairs = ours.length > 0 ? this.#pair(ours, theirs, spot) : [];
    const paired = ours.map(({ id, item }, at): [string, [string, Pair['how']]] => {
      const { index = -1, how = 'guess' } = pairs[at] ?? {};
      const { id: key = id, item: other } = theirs[index] ?? {};
      const own: Partial<Spot> = isRecord(item) && isRecord(other) ? { role: 'own', holders: [item, other] } : {};
      const keySpot = { ...descend(spot, id, key, how), ...own };
      const isSame = key === id || this.judge.text(id, key, keySpot).every((verdict) => verdict === 'same');
      return [id, isSame ? [key, how] : [id, 'guess']];
    });
    return new Map(paired);
  }

  #leaf(expected: unknown, actual: unknown, spot: Spot): unknown {
    const [recorded, live] = [scalarText(expected), scalarText(actual)];
    if (recorded === undefined || live === undefined) return expected;
    if ((typeof expected === 'string') !== (typeof actual === 'string') && !STAND_IN.test(recorded)) return expected;
    const verdicts = this.judge.text(recorded, actual, spot).filter((verdict) => verdict !== 'same');
    if (verdicts.length === 0) return actual;
    const open = verdicts.filter((verdict) => verdict !== 'different');
    const before = this.judge.wanted(expected, spot);
    const mismatch: Mismatch = { op: 'replace', path: [...spot.live], before, after: actual };
    if (open.length === verdicts.length) mismatch.marks = open.map(({ mark }) => mark);
    if (mismatch.marks && open.every(({ doubt }) => doubt)) mismatch.doubt = open[0]?.doubt;
    this.mismatches.push(mismatch);
    return actual;
  }
}
