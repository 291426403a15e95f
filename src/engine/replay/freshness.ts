// What a run has shown so far: which of its values stand for recorded ones, and which the flow itself sent.
import { scalarText } from '../../common/exact-json.ts';
import type { VaryingPlace } from './differences.ts';
import { forEachLeaf, isIdKey, isSmall, isTimeWithin, lastKey, splitWords } from './values.ts';

/** A value that is neither the same nor plainly different counts until its mark is set. A doubt says why it may be no fault. */
export type ValueVerdict = 'same' | 'different' | { mark: VaryingPlace; doubt?: string };

/** What a recorded value is in this run. One that is no id may also stay as it was. */
export interface Counterpart {
  text: string;
  isId: boolean;
  verdict: ValueVerdict;
}

export type Side = 'recorded' | 'live';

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
  /** Moves the links in a text from the recorded site to the live one. */
  readonly moveLinks: (text: string) => string;
  /** When each run took place. The live one has not ended. */
  readonly #spans: Record<Side, [from: number, to?: number]>;

  constructor(spans: Record<Side, [number, number?]>, moveLinks: Freshness['moveLinks']) {
    this.#spans = spans;
    this.moveLinks = moveLinks;
  }

  /** For a comparison that may yet be thrown away, as a resource catches up. */
  draft(): Freshness {
    const own = { counterparts: new Map(this.counterparts), claimed: new Set(this.claimed) };
    return Object.assign(new Freshness(this.#spans, this.moveLinks), this, own);
  }

  addInput(input: unknown, writes: boolean): void {
    this.hasWritten ||= writes;
    forEachLeaf(input, (leaf) => {
      const text = scalarText(leaf) ?? '';
      for (const word of [text, ...splitWords(text)]) if (!this.claimed.has(word)) this.given.add(word);
      if (writes && typeof leaf === 'string' && leaf !== '') this.written.add(leaf);
    });
  }

  addLiveIds(value: unknown): void {
    forEachLeaf(value, (leaf, path) => isIdKey(lastKey(path)) && this.liveIds.add(scalarText(leaf) ?? ''));
  }

  addCounterpart(recorded: string, counterpart: Counterpart): void {
    const others = this.counterpartsOf(recorded).filter(({ text }) => text !== counterpart.text);
    this.counterparts.set(recorded, [counterpart, ...others]);
    if (counterpart.isId) this.claimed.add(counterpart.text);
  }

  counterpartsOf(recorded: string): Counterpart[] {
    return this.counterparts.get(recorded) ?? [];
  }

  /** A recorded text as it should be in this run. */
  translate(text: string): string {
    const idFor = (word: string): string | undefined => this.counterpartsOf(word).find(({ isId }) => isId)?.text;
    return splitWords(this.moveLinks(text))
      .map((word) => (isSmall(word) ? word : (idFor(word) ?? word)))
      .join('');
  }

  isInRun(text: string, side: Side): boolean {
    const [from, to = Date.now()] = this.#spans[side];
    return isTimeWithin(text, from, to);
  }
}
