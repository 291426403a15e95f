// Compares what a call did with what was recorded. It is exact, except where there is evidence that a value is fresh.
import { diffValues, type Path } from '../../common/diff.ts';
import { scalarText } from '../../common/exact-json.ts';
import { dig, isRecord, type JsonObject } from '../../common/json.ts';
import { getOrCreate } from '../../common/maps.ts';
import type { ReplayChoices } from '../recording/format.ts';
import { atAnyIndex, isMarked, markOf, type Mismatch } from './differences.ts';
import type { Freshness, Side, ValueVerdict } from './freshness.ts';
import { type Pair, pairItems, type StableMembers, stableMembers } from './list-items.ts';
import type { StepOutcome, Expected } from './outcome.ts';
import {
  ANY_TIME,
  forEachLeaf,
  isIdKey,
  isInList,
  isSmall,
  isUniversal,
  isUsable,
  lastKey,
  ownIdKey,
  splitWords,
  STAND_IN,
  TIME,
  UUID,
} from './values.ts';

const DOUBTS = {
  id: 'An id is new, but nothing shows that this flow made it.',
  time: 'A time has changed, and is not one within the run.',
  passedOn: 'A later step sends this value on, but nothing shows that it should be new.',
  code: 'This value may be new on each run, but nothing shows that.',
  small: 'A number changed just as an id did, but nothing shows that it is that id.',
};
const LETTERS_AND_DIGITS = /^(?=.*\d)(?=.*[a-z])[\w-]{5,}$/i;

/** The step whose outcome is compared. */
export interface ComparedStep {
  tool: string;
  input?: unknown;
  /** It should succeed, and may make something. */
  writes: boolean;
  choices: ReplayChoices;
  passedOn?: Expected['passedOn'];
  /** There was no call: this compares what a resource held, to find a value in it. */
  isHeld?: boolean;
}

/** Where the walk is. */
interface Spot {
  recorded: Path;
  live: Path;
  /** The weakest pairing of list items on the way here. */
  how: Pair['how'];
  /** The object that it is a member of, on both sides. */
  holders?: [JsonObject, JsonObject];
  /** `own`: the id of that object. `within`: inside an object that has an id, so any other id is of something else. */
  role?: 'own' | 'within';
  /** For one word of a text: its number from 1, and what comes before it. */
  word?: { number: number; gap: string };
}

function descend(spot: Spot, recorded: string | number, live: string | number, how: Pair['how']): Spot {
  const weakest = spot.how === 'guess' || how === 'same' ? spot.how : how;
  return { recorded: [...spot.recorded, recorded], live: [...spot.live, live], how: weakest };
}

export class Comparison {
  readonly expected: StepOutcome;
  readonly actual: StepOutcome;
  /** With what this step adds. */
  readonly evidence: Freshness;
  mismatches: Mismatch[] = [];
  readonly #step: ComparedStep;
  /** By recorded text: what a later step may send in its place. */
  readonly #sendable = new Map<string, { path: Path; value: unknown }[]>();
  /** By text, the names of the arguments that had it. */
  readonly #sent = new Map<string, string[]>();

  constructor(expected: StepOutcome, actual: StepOutcome, evidence: Freshness, step: ComparedStep) {
    this.expected = expected;
    this.actual = actual;
    this.evidence = evidence.draft();
    this.#step = step;
    forEachLeaf(step.input, (leaf, path) =>
      getOrCreate(this.#sent, scalarText(leaf) ?? '', () => []).push(lastKey(path)),
    );
    const isCompared = (key: string): boolean =>
      key in expected || (key === 'error' && (expected.status ?? 'threw') !== 'threw');
    const comparable = Object.fromEntries(Object.entries(actual).filter(([key]) => isCompared(key)));
    // With no result to be wrapped, or another status, the wrapping is no news.
    const isOtherEnding = !actual.envelope || (expected.status ?? actual.status) !== actual.status;
    if (expected.envelope && isOtherEnding) comparable['envelope'] = expected.envelope;
    const walk = (): unknown => {
      this.mismatches = [];
      this.#sendable.clear();
      return this.#walk(expected, comparable, { recorded: [], live: [], how: 'same' });
    };
    const first = walk();
    // A new id may be mentioned before the place that shows what it is.
    const reconciled = this.mismatches.length > 0 ? walk() : first;
    this.mismatches = [...this.mismatches, ...diffValues(reconciled, comparable)];
  }

  /** What stands in this run for the value that was recorded at `place`. Undefined unless exactly one thing does. */
  carried(place: string, recorded: unknown): unknown {
    const found = this.#sendable.get(scalarText(recorded) ?? '')?.filter(({ path }) => atAnyIndex(path) === place);
    return new Set(found?.map(({ value }) => value)).size === 1 ? found?.[0]?.value : undefined;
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

  #members(item: unknown, side: Side, root: Path): StableMembers {
    const { tool, choices } = this.#step;
    // A mark does not take away the words by which a list's item is known.
    const varies = (path: Path, text: string): boolean =>
      (/\d/.test(text) || !isInList(root)) &&
      !!choices.ignored &&
      isMarked(markOf(tool, 'vary', [...root, ...path]), choices);
    return stableMembers(item, side, this.evidence, varies);
  }

  #pair(expected: unknown[], actual: unknown[], { live }: Spot): (Pair | undefined)[] {
    const ours = expected.map((item) => this.#members(item, 'recorded', [...live, 0]));
    const theirs = actual.map((item) => this.#members(item, 'live', [...live, 0]));
    return pairItems(ours, theirs, this.evidence, this.#step.writes);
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
      const isSame = key === id || this.#judgeText(id, key, keySpot).every((verdict) => verdict === 'same');
      return [id, isSame ? [key, how] : [id, 'guess']];
    });
    return new Map(paired);
  }

  #leaf(expected: unknown, actual: unknown, spot: Spot): unknown {
    const [recorded, live] = [scalarText(expected), scalarText(actual)];
    if (recorded === undefined || live === undefined) return expected;
    if ((typeof expected === 'string') !== (typeof actual === 'string') && !STAND_IN.test(recorded)) return expected;
    const verdicts = this.#judgeText(recorded, actual, spot).filter((verdict) => verdict !== 'same');
    const open = verdicts.filter((verdict) => verdict !== 'different');
    if (verdicts.length === 0) return actual;
    const newId = this.#newIdFor(recorded, spot);
    const before =
      typeof expected === 'string' ? (newId ?? this.evidence.translate(recorded)) : newId ? Number(newId) : expected;
    const mismatch: Mismatch = { op: 'replace', path: [...spot.live], before, after: actual };
    if (open.length === verdicts.length) mismatch.marks = open.map(({ mark }) => mark);
    if (mismatch.marks && open.every(({ doubt }) => doubt)) mismatch.doubt = open[0]?.doubt;
    this.mismatches.push(mismatch);
    return actual;
  }

  /** A verdict for each word. A number, a single word or a text whose words do not line up is judged whole. */
  #judgeText(recorded: string, actual: unknown, spot: Spot): ValueVerdict[] {
    const live = scalarText(actual) ?? '';
    const moved = recorded === live ? recorded : this.evidence.moveLinks(recorded);
    const [ours, theirs] = [splitWords(moved), splitWords(live)];
    const isAligned = ours.length === theirs.length && ours.every((gap, at) => at % 2 === 1 || gap === theirs[at]);
    let verdicts: ValueVerdict[] = ['different'];
    if (typeof actual !== 'string' || STAND_IN.test(recorded) || (isAligned && ours[1] === moved)) {
      verdicts = [this.#judge(moved, live, spot)];
    } else if (isAligned) {
      verdicts = ours.map((word, at) => {
        if (at % 2 === 0) return 'same';
        return this.#judge(word, theirs[at] ?? '', {
          ...spot,
          word: { number: (at + 1) / 2, gap: ours[at - 1] ?? '' },
        });
      });
      // The other words say which thing an id names. Only a step that wrote it may differ in a number beside it.
      const isNamed = verdicts.every((verdict) =>
        this.#step.writes ? verdict !== 'different' : this.#isSettled(verdict),
      );
      for (const [at, word] of ours.entries()) {
        if (isNamed && /\d/.test(word)) this.#allow(word, theirs[at], spot, verdicts.slice(at, at + 1));
      }
    }
    if (verdicts.includes('different') && this.#passedOn(recorded, spot) !== undefined && isUsable(live)) {
      verdicts = [this.#doubt('passedOn', recorded, live, spot)];
    }
    this.#allow(recorded, actual, spot, verdicts);
    return verdicts;
  }

  /** Lets a later step send `value` for `recorded`, if it is known to belong to the same thing. */
  #allow(recorded: string, value: unknown, spot: Spot, verdicts: ValueVerdict[]): void {
    // The other members of a list's item have already shown which one it is.
    const isFound = isInList(spot.recorded) ? spot.role === 'own' : this.#step.isHeld;
    const isAccepted = (verdict: ValueVerdict): boolean =>
      this.#isSettled(verdict) || (isFound === true && verdict !== 'different');
    // A counter names another row in another database, so an id that is equal needs its names to agree too.
    const isCounter =
      spot.role === 'own' && !isInList(spot.recorded) && !isUniversal(recorded) && !this.#sent.has(recorded);
    const isKept = (): boolean =>
      isCounter ? this.#isSameThing(spot, true) : spot.how !== 'guess' || !/\d/.test(recorded);
    const isSameThing = scalarText(value) === recorded ? isKept() : this.#isSameThing(spot);
    if (isSameThing && verdicts.every(isAccepted))
      getOrCreate(this.#sendable, recorded, () => []).push({ path: spot.recorded, value });
  }

  #isSettled(verdict: ValueVerdict): boolean {
    return typeof verdict === 'string' ? verdict === 'same' : isMarked(verdict.mark, this.#step.choices);
  }

  #judge(recorded: string, live: string, spot: Spot): ValueVerdict {
    const { evidence } = this;
    if (STAND_IN.test(recorded))
      return (recorded === ANY_TIME ? TIME.test(live) : isUsable(live)) ? 'same' : 'different';
    const known = evidence.counterpartsOf(recorded).find(({ text }) => text === live);
    const isStale = this.#newIdFor(recorded, spot) !== undefined && !known;
    if (recorded === live) {
      if (isStale) return this.#sent.has(live) || (!isSmall(live) && evidence.given.has(live)) ? 'same' : 'different';
      return spot.role === 'own' && !spot.word && !known ? this.#noteId(recorded, live, spot) : 'same';
    }
    const key = spot.word ? '' : lastKey(spot.recorded);
    const mark = markOf(this.#step.tool, 'vary', spot.live, spot.word?.number);
    // What the caller sent has to come back as it was.
    const isEcho = isSmall(recorded) ? this.#sent.get(recorded)?.includes(key) : evidence.given.has(recorded) && !known;
    if (!isUsable(live) || isStale || isEcho) return 'different';
    if (known && !isSmall(recorded) && known.verdict === 'same') return 'same';
    const isInLink = /[/=#]$/.test(spot.word?.gap ?? '');
    const isReference = isIdKey(key) || isInLink || this.#passedOn(recorded, spot) !== undefined;
    const isKnownHere = !isSmall(recorded) || isReference || (this.#sent.has(live) && !this.#sent.has(recorded));
    if (known?.verdict === 'same') return isKnownHere ? 'same' : { mark, doubt: DOUBTS.small };

    const isOwnId = (spot.role === 'own' && !spot.word) || (!isIdKey(key) && this.#passedOn(recorded, spot) === true);
    const isUuid = UUID.test(recorded) && UUID.test(live) && recorded.replace(UUID, '') === live.replace(UUID, '');
    if (evidence.isInRun(recorded, 'recorded') && evidence.isInRun(live, 'live')) return 'same';
    if ((isUuid || isOwnId) && !isSmall(live) && this.#isTaken(recorded, live)) return 'different';
    if (isUuid || (isOwnId && this.#isMade(live, spot))) return this.#noteId(recorded, live, spot);
    if (known && isKnownHere) return known.verdict;

    if (TIME.test(recorded) && TIME.test(live)) return this.#doubt('time', recorded, live, spot);
    if (isOwnId || (isInLink && /\d/.test(recorded)) || isIdKey(key)) return this.#doubt('id', recorded, live, spot);
    if (this.#passedOn(recorded, spot) !== undefined) return this.#doubt('passedOn', recorded, live, spot);
    const isNumbered = spot.word && this.#step.writes && /^\d{4,}$/.test(recorded);
    if (isNumbered || [recorded, live].some((text) => LETTERS_AND_DIGITS.test(text)))
      return this.#doubt('code', recorded, live, spot);
    return !spot.word || /\d/.test(recorded) ? { mark } : 'different';
  }

  /** The new id that has to stand here. A small number is taken for an id only where the step was given it by this name. */
  #newIdFor(recorded: string, { recorded: path }: Spot): string | undefined {
    const isMeant = (text: string): boolean =>
      !isSmall(recorded) || (path.length === 2 && this.#sent.get(text)?.includes(lastKey(path)) === true);
    return this.evidence.counterpartsOf(recorded).find(({ isId, text }) => isId && text !== recorded && isMeant(text))
      ?.text;
  }

  /** Whether either of two ids already names something else. */
  #isTaken(recorded: string, live: string): boolean {
    const { evidence } = this;
    return (
      evidence.given.has(live) ||
      evidence.claimed.has(live) ||
      evidence.counterpartsOf(recorded).some(({ isId }) => isId && !isSmall(recorded))
    );
  }

  #passedOn(recorded: string, spot: Spot): boolean | undefined {
    return this.#step.passedOn?.[`${atAnyIndex(spot.recorded)} ${recorded}`];
  }

  /** Whether the members around a value say that it belongs to the thing that was recorded. */
  #isSameThing({ how, holders, live, role }: Spot, byNames = this.#step.writes): boolean {
    if (how === 'guess' || !holders || typeof live.at(-2) === 'number') return how !== 'guess';
    const others = role === 'own' ? {} : { [lastKey(live)]: null };
    const ours = this.#members({ ...holders[0], ...others }, 'recorded', live.slice(0, -1));
    const theirs = this.#members({ ...holders[1], ...others }, 'live', live.slice(0, -1));
    if (!byNames) return ours.all.join() === theirs.all.join();
    const names = ours.written.length > 0 ? ours.written : ours.texts.filter((member) => !/\d/.test(member));
    return names.every((member) => theirs.texts.includes(member));
  }

  /** Whether the flow made the thing with this id: it is new, and this step wrote it or it holds a text that an earlier one wrote. */
  #isMade(id: string, spot: Spot): boolean {
    const isWritten =
      this.#step.writes || spot.how === 'made' || this.#members(spot.holders?.[0], 'recorded', []).written.length > 0;
    return isWritten && (isSmall(id) || !this.evidence.liveIds.has(id)) && this.#isSameThing(spot);
  }

  #noteId(recorded: string, text: string, { how }: Spot): ValueVerdict {
    if (how !== 'guess') this.evidence.addCounterpart(recorded, { text, isId: true, verdict: 'same' });
    return 'same';
  }

  /** Wherever the value comes again, the same mark settles it. */
  #doubt(kind: keyof typeof DOUBTS, recorded: string, text: string, spot: Spot): ValueVerdict {
    const mark = markOf(this.#step.tool, 'vary', spot.live, spot.word?.number);
    const verdict = { mark, doubt: DOUBTS[kind] };
    const later = isMarked(mark, this.#step.choices) ? 'same' : verdict;
    if (spot.how !== 'guess') this.evidence.addCounterpart(recorded, { text, isId: false, verdict: later });
    return verdict;
  }
}
