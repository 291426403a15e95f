// Judges one value against the recorded one: it must be equal, unless there is evidence that it is fresh.
import { type JsonObject, type Path, scalarText } from '../../common/json.ts';
import { getOrCreate } from '../../common/maps.ts';
import type { ReplayChoices } from '../recording/format.ts';
import { atAnyIndex, isMarked, markOf } from './differences.ts';
import type { Freshness, Side, ValueVerdict } from './freshness.ts';
import { type Pair, type StableMembers, stableMembers } from './list-items.ts';
import type { StepOutcome } from './outcome.ts';
import {
  ANY_TIME,
  isIdKey,
  isInList,
  isSmall,
  isUniversal,
  isUsable,
  lastKey,
  leavesOf,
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
  passedOn?: Record<string, boolean>;
  /** What the same places held before the flow's latest write, where that is known. */
  before?: Partial<StepOutcome>;
  /** There was no call: this compares what a resource held, to find a value in it. */
  isHeld?: boolean;
}

/** Where the walk is. */
export interface Spot {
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

export class Judge {
  /** By recorded text: what a later step may send in its place. */
  readonly sendable = new Map<string, { path: Path; value: unknown }[]>();
  /** By text, the names of the arguments that had it. */
  readonly #sent = new Map<string, string[]>();

  constructor(
    readonly freshness: Freshness,
    readonly step: ComparedStep,
  ) {
    for (const { text, key } of leavesOf(step.input)) getOrCreate(this.#sent, text, () => []).push(key);
  }

  /** What stands in this run for the value that was recorded at `place`. Undefined unless exactly one thing does. */
  carried(place: string, recorded: unknown): unknown {
    const found = this.sendable.get(scalarText(recorded) ?? '')?.filter(({ path }) => atAnyIndex(path) === place);
    return new Set(found?.map(({ value }) => value)).size === 1 ? found?.[0]?.value : undefined;
  }

  members(item: unknown, side: Side, root: Path): StableMembers {
    const { tool, choices } = this.step;
    // A mark does not take away the words by which a list's item is known.
    const varies = (path: Path, text: string): boolean =>
      (/\d/.test(text) || !isInList(root)) &&
      !!choices.ignored &&
      isMarked(markOf(tool, 'vary', [...root, ...path]), choices);
    return stableMembers(item, side, this.freshness, varies);
  }

  /** A verdict for each word. A number, a single word or a text whose words do not line up is judged whole. */
  text(recorded: string, actual: unknown, spot: Spot): ValueVerdict[] {
    const live = scalarText(actual) ?? '';
    const moved = recorded === live ? recorded : this.freshness.withLiveLinks(recorded);
    const [ours, theirs] = [splitWords(moved), splitWords(live)];
    const isAligned = ours.length === theirs.length && ours.every((gap, at) => at % 2 === 1 || gap === theirs[at]);
    let verdicts: ValueVerdict[] = ['different'];
    if (typeof actual !== 'string' || STAND_IN.test(recorded) || (isAligned && ours[1] === moved)) {
      verdicts = [this.#word(moved, live, spot)];
    } else if (isAligned) {
      const spotOf = (at: number): Spot => ({ ...spot, word: { number: (at + 1) / 2, gap: ours[at - 1] ?? '' } });
      verdicts = ours.map((word, at) => (at % 2 === 0 ? 'same' : this.#word(word, theirs[at] ?? '', spotOf(at))));
      // The other words say which thing an id names. Only a step that wrote it may differ in a number beside it.
      const isNamed = verdicts.every((verdict) =>
        this.step.writes ? verdict !== 'different' : this.#isSettled(verdict),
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

  /** A recorded string or number as it should be in this run. */
  wanted(recorded: unknown, spot: Spot): unknown {
    const newId = this.#newIdFor(scalarText(recorded) ?? '', spot);
    if (typeof recorded === 'string') return newId ?? this.freshness.translate(recorded);
    return newId ? Number(newId) : recorded;
  }

  /** Lets a later step send `value` for `recorded`, if it is known to belong to the same thing. */
  #allow(recorded: string, value: unknown, spot: Spot, verdicts: ValueVerdict[]): void {
    // The other members of a list's item have already shown which one it is.
    const isFound = isInList(spot.recorded) ? spot.role === 'own' : this.step.isHeld;
    const isAccepted = (verdict: ValueVerdict): boolean =>
      this.#isSettled(verdict) || (isFound === true && verdict !== 'different');
    // A counter names another row in another database, so an id that is equal needs its names to agree too.
    const isCounter =
      spot.role === 'own' && !isInList(spot.recorded) && !isUniversal(recorded) && !this.#sent.has(recorded);
    const isKept = (): boolean =>
      isCounter ? this.#isSameThing(spot, true) : spot.how !== 'guess' || !/\d/.test(recorded);
    const isSameThing = scalarText(value) === recorded ? isKept() : this.#isSameThing(spot);
    if (isSameThing && verdicts.every(isAccepted))
      getOrCreate(this.sendable, recorded, () => []).push({ path: spot.recorded, value });
  }

  #isSettled(verdict: ValueVerdict): boolean {
    return typeof verdict === 'string' ? verdict === 'same' : isMarked(verdict.mark, this.step.choices);
  }

  #word(recorded: string, live: string, spot: Spot): ValueVerdict {
    const { freshness } = this;
    const { given } = freshness;
    if (recorded === ANY_TIME) return TIME.test(live) ? 'same' : 'different';
    if (STAND_IN.test(recorded)) return isUsable(live) ? 'same' : 'different';
    const known = freshness.counterpartsOf(recorded).find(({ text }) => text === live);
    const isStale = this.#newIdFor(recorded, spot) !== undefined && !known;
    if (recorded === live) {
      if (isStale) return this.#sent.has(live) || (!isSmall(live) && given.has(live)) ? 'same' : 'different';
      return spot.role === 'own' && !spot.word && !known ? this.#noteId(recorded, live, spot) : 'same';
    }
    const key = spot.word ? '' : lastKey(spot.recorded);
    const mark = markOf(this.step.tool, 'vary', spot.live, spot.word?.number);
    // What the caller sent has to come back as it was.
    const isEcho = isSmall(recorded) ? this.#sent.get(recorded)?.includes(key) : given.has(recorded) && !known;
    if (!isUsable(live) || isStale || isEcho) return 'different';
    const isInLink = /[/=#]$/.test(spot.word?.gap ?? '');
    const passedOn = this.#passedOn(recorded, spot);
    const isReference = isIdKey(key) || isInLink || passedOn !== undefined;
    const isKnownHere = !isSmall(recorded) || isReference || (this.#sent.has(live) && !this.#sent.has(recorded));
    if (known?.verdict === 'same') return isKnownHere ? 'same' : { mark, doubt: DOUBTS.small };

    const isOwnId = (spot.role === 'own' && !spot.word) || (!isIdKey(key) && passedOn === true);
    const isUuid = UUID.test(recorded) && UUID.test(live) && recorded.replace(UUID, '') === live.replace(UUID, '');
    if (freshness.isInRun(recorded, 'recorded') && freshness.isInRun(live, 'live')) return 'same';
    if ((isUuid || isOwnId) && !isSmall(live) && freshness.isTaken(recorded, live)) return 'different';
    if (isUuid || (isOwnId && this.#isMade(live, spot))) return this.#noteId(recorded, live, spot);
    if (known && isKnownHere) return known.verdict;

    if (TIME.test(recorded) && TIME.test(live)) return this.#doubt('time', recorded, live, spot);
    if (isOwnId || (isInLink && /\d/.test(recorded)) || isIdKey(key)) return this.#doubt('id', recorded, live, spot);
    if (passedOn !== undefined) return this.#doubt('passedOn', recorded, live, spot);
    const isNumbered = spot.word && this.step.writes && /^\d{4,}$/.test(recorded);
    if (isNumbered || [recorded, live].some((text) => LETTERS_AND_DIGITS.test(text)))
      return this.#doubt('code', recorded, live, spot);
    return !spot.word || /\d/.test(recorded) ? { mark } : 'different';
  }

  /** The new id that has to stand here. A small number is taken for an id only where the step was given it by this name. */
  #newIdFor(recorded: string, { recorded: path }: Spot): string | undefined {
    const isMeant = (text: string): boolean =>
      !isSmall(recorded) || (path.length === 2 && this.#sent.get(text)?.includes(lastKey(path)) === true);
    return this.freshness.counterpartsOf(recorded).find(({ isId, text }) => isId && text !== recorded && isMeant(text))
      ?.text;
  }

  #passedOn(recorded: string, spot: Spot): boolean | undefined {
    return this.step.passedOn?.[`${atAnyIndex(spot.recorded)} ${recorded}`];
  }

  /** Whether the members around a value say that it belongs to the thing that was recorded. */
  #isSameThing({ how, holders, live, role }: Spot, byNames = this.step.writes): boolean {
    if (how === 'guess' || !holders || typeof live.at(-2) === 'number') return how !== 'guess';
    const others = role === 'own' ? {} : { [lastKey(live)]: null };
    const ours = this.members({ ...holders[0], ...others }, 'recorded', live.slice(0, -1));
    const theirs = this.members({ ...holders[1], ...others }, 'live', live.slice(0, -1));
    if (!byNames) return ours.all.join() === theirs.all.join();
    const names = ours.written.length > 0 ? ours.written : ours.texts.filter((member) => !/\d/.test(member));
    return names.every((member) => theirs.texts.includes(member));
  }

  /** Whether the flow made the thing with this id: it is new, and this step wrote it or it holds a text that an earlier one wrote. */
  #isMade(id: string, spot: Spot): boolean {
    const isWritten =
      this.step.writes || spot.how === 'made' || this.members(spot.holders?.[0], 'recorded', []).written.length > 0;
    return isWritten && (isSmall(id) || !this.freshness.liveIds.has(id)) && this.#isSameThing(spot);
  }

  #noteId(recorded: string, text: string, { how }: Spot): ValueVerdict {
    if (how !== 'guess') this.freshness.addCounterpart(recorded, { text, isId: true, verdict: 'same' });
    return 'same';
  }

  /** Wherever the value comes again, the same mark settles it. */
  #doubt(kind: keyof typeof DOUBTS, recorded: string, text: string, spot: Spot): ValueVerdict {
    const mark = markOf(this.step.tool, 'vary', spot.live, spot.word?.number);
    const verdict = { mark, doubt: DOUBTS[kind] };
    const later = isMarked(mark, this.step.choices) ? 'same' : verdict;
    if (spot.how !== 'guess') this.freshness.addCounterpart(recorded, { text, isId: false, verdict: later });
    return verdict;
  }
}
