// What a run has shown so far: which of its values stand for recorded ones, and which the flow itself sent.
import { moveLinks } from './addresses.ts';
import type { VaryingPlace } from './differences.ts';
import { isIdKey, isSmall, leavesOf, mapLeaves, splitWords, TIME } from './values.ts';

/** A server's clock may be this far off, and a time may leave out its seconds. */
const CLOCK_SLACK_MS = 60_000;

/** A value that is neither the same nor plainly different counts until its mark is set. A doubt says why it may be no fault. */
export type ValueVerdict = 'same' | 'different' | { mark: VaryingPlace; doubt?: string };

/** What a recorded value is in this run. One that is no id may also stay as it was. */
interface Counterpart {
  text: string;
  isId: boolean;
  verdict: ValueVerdict;
}

export type Side = 'recorded' | 'live';

/** Where and when the steps ran. A run with no `to` has not ended. */
export type Run = { url: string; from: number; to?: number };

export class Freshness {
  /** By recorded text. A small number may have stood for several things. */
  counterparts = new Map<string, Counterpart[]>();
  /** The live ids that stand for a recorded one. */
  claimed = new Set<string>();
  /** Every id that the page has shown in this run. */
  readonly liveIds = new Set<string>();
  /** The arguments that were the caller's own, and their words. */
  readonly given = new Set<string>();
  /** The texts that were sent to tools that write. */
  readonly written = new Set<string>();
  hasWritten = false;
  readonly #runs: Record<Side, Run>;

  constructor(recorded: Run, live: Run) {
    this.#runs = { recorded, live };
  }

  /** For a comparison that may yet be thrown away, as a resource catches up. */
  draft(): Freshness {
    const own = { counterparts: new Map(this.counterparts), claimed: new Set(this.claimed) };
    return Object.assign(new Freshness(this.#runs.recorded, this.#runs.live), this, own);
  }

  addInput(input: unknown, writes: boolean): void {
    this.hasWritten ||= writes;
    for (const { leaf, text } of leavesOf(input)) {
      for (const word of [text, ...splitWords(text)]) if (!this.claimed.has(word)) this.given.add(word);
      if (writes && typeof leaf === 'string' && leaf !== '') this.written.add(leaf);
    }
  }

  addLiveIds(value: unknown): void {
    for (const { key, text } of leavesOf(value)) if (isIdKey(key)) this.liveIds.add(text);
  }

  addCounterpart(recorded: string, counterpart: Counterpart): void {
    const others = this.counterpartsOf(recorded).filter(({ text }) => text !== counterpart.text);
    this.counterparts.set(recorded, [counterpart, ...others]);
    if (counterpart.isId) this.claimed.add(counterpart.text);
  }

  counterpartsOf(recorded: string): Counterpart[] {
    return this.counterparts.get(recorded) ?? [];
  }

  /** Whether either of two ids already names something else. */
  isTaken(recorded: string, live: string): boolean {
    const isPaired = !isSmall(recorded) && this.counterpartsOf(recorded).some(({ isId }) => isId);
    return isPaired || this.given.has(live) || this.claimed.has(live);
  }

  /** With its links moved from the recorded site to the live one. */
  withLiveLinks<Value>(value: Value): Value {
    const { recorded, live } = this.#runs;
    return mapLeaves(value, (leaf) =>
      typeof leaf === 'string' ? moveLinks(leaf, recorded.url, live.url) : leaf,
    ) as Value;
  }

  /** A recorded text as it should be in this run. */
  translate(text: string): string {
    const idFor = (word: string): string | undefined => this.counterpartsOf(word).find(({ isId }) => isId)?.text;
    return splitWords(this.withLiveLinks(text))
      .map((word) => (isSmall(word) ? word : (idFor(word) ?? word)))
      .join('');
  }

  /** Whether a text is a time within that run. One with no zone may be local or UTC. */
  isInRun(text: string, side: Side): boolean {
    const { from, to = Date.now() } = this.#runs[side];
    const times = TIME.test(text) ? [Number(text), Number(text) * 1000, Date.parse(text), Date.parse(`${text}Z`)] : [];
    return times.some((time) => time >= from - CLOCK_SLACK_MS && time <= to + CLOCK_SLACK_MS);
  }
}
