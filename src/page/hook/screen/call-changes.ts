import { getOrCreate } from '../../../common/maps.ts';
import { clip } from '../../../common/text.ts';
import type { BodyOf } from '../../../events/events.ts';
import { PAGE_LINE_LENGTH, PAGE_LINES, PAGE_TEXT_LINES } from '../../../events/limits.ts';
import { elapsed, stringify } from '../natives.ts';
import { emit } from '../outbox.ts';
import { byPlace, looksDifferent, piecesOf, tickingPiecesOf } from './mutations.ts';
import { movesByItself, selfChangeOf } from './self-changing.ts';
import {
  fieldChanges,
  isDisguised,
  type LineChanges,
  linesOf,
  type ScreenReading,
  textChanges,
} from './visible-text.ts';

type Report = Omit<BodyOf<'call-page'>, 'type' | 'time' | 'call'>;

function count(counts: Map<string, number>, { added, removed }: LineChanges): void {
  for (const line of added) counts.set(line, (counts.get(line) ?? 0) + 1);
  for (const line of removed) counts.set(line, (counts.get(line) ?? 0) - 1);
  for (const [line, net] of counts) if (net === 0) counts.delete(line);
}

/** Keeps what the limits allow. */
function limitLines(lines: string[], most: number): { lines: string[]; isCut: boolean } {
  const kept = lines.slice(0, most).map((line) => clip(line, PAGE_LINE_LENGTH));
  return { lines: kept, isCut: lines.some((line, index) => line !== kept[index]) };
}

export function wholeText(reading: ScreenReading | undefined): { lines: string[]; cut?: true } {
  const { lines, isCut } = limitLines(linesOf(reading?.text ?? ''), PAGE_TEXT_LINES);
  return { lines, cut: isCut || !reading || undefined };
}

/** By number, oldest first: the latest calls, whose reports are corrected as clocks come to light. */
export const recentChanges = new Map<number, CallChanges>();

/** The later calls come first, since a change that one of them got may be an earlier one's late doing. */
export function reportRecent(): void {
  const changed = new Set<unknown>();
  for (const changes of [...recentChanges.values()].reverse()) {
    if (changes.report(changed.has(changes.watch))) changed.add(changes.watch);
  }
}

/** What changed on the page while one call was the latest to act. */
export class CallChanges {
  /** Calls that follow one another before the page settles have the same. */
  watch: object | undefined;
  /** The page as the call found it. */
  before: ScreenReading | undefined;
  /** The places that changed inside the call's own code. */
  readonly proven = new Set<Node>();
  /** Some of its changes could not be read. */
  isCut = false;
  /** The page was watched until it had settled, with nothing on it that changes unseen. */
  isWatchedWhole = false;
  leaves: Report['leaves'];
  /** Its mutations, by the place that they changed. */
  readonly places = new Map<Node, MutationRecord[]>();
  /** By line: how many more times it is on the page than before. */
  readonly #text = new Map<string, number>();
  readonly #fields = new Map<Element, Map<string, number>>();
  readonly #disguised = new Set<Node>();
  readonly #different = new Set<Node>();
  /** The places that went on changing by themselves after the last reading. */
  readonly #clocks = new Map<Node, 'clock' | 'feed'>();
  #readAt = 0;
  #reported = '';

  constructor(readonly call: number) {}

  add(before: ScreenReading, after: ScreenReading, records: MutationRecord[]): void {
    count(this.#text, textChanges(before, after));
    for (const [field, lines] of fieldChanges(before, after)) {
      const counts = getOrCreate(this.#fields, field, () => new Map());
      count(counts, lines);
    }
    this.#readAt = elapsed();
    // It may have been fading in.
    for (const place of this.#disguised) if (place.isConnected && !isDisguised(place)) this.#disguised.delete(place);
    for (const [place, fresh] of byPlace(records)) {
      const all = [...(this.places.get(place) ?? []), ...fresh];
      this.places.set(place, all);
      if (isDisguised(place)) this.#disguised.add(place);
      this.#different[looksDifferent(place, all) ? 'add' : 'delete'](place);
    }
  }

  /** Tells DevTools, if there is news. Returns whether the person may have seen any change. */
  report(hasLaterChange: boolean): boolean {
    const isOthers = (place: Node): boolean => this.#selfChange(place) !== undefined || this.#disguised.has(place);
    const { own = [], others = [] } = Object.groupBy(this.places.keys(), (place) =>
      isOthers(place) ? 'others' : 'own',
    );
    const fields = [...this.#fields].flatMap(([field, counts]) => (movesByItself(field) ? [] : [...counts]));
    const lines = [...fields, ...this.#ownLines(own, others)];
    const side = (sign: number): string[] =>
      lines.flatMap(([line, net]) => Array<string>(Math.max(net * sign, 0)).fill(line));
    const [added, removed] = [limitLines(side(1), PAGE_LINES), limitLines(side(-1), PAGE_LINES)];
    // What arrives in a feed may be the call's doing, by way of the server.
    const isSeen = (place: Node): boolean => !isOthers(place) || this.#selfChange(place) === 'feed';
    const hasMoved = lines.length > 0 || [...this.#fields.values()].some(({ size }) => size > 0);
    const hasChange = hasMoved || this.isCut || this.leaves !== undefined || [...this.#different].some(isSeen);
    const isProven = fields.length === 0 && own.length > 0 && own.every((place) => this.proven.has(place));
    const report: Report = {
      added: added.lines,
      removed: removed.lines,
      link: isProven ? 'proven' : 'inferred',
      cut: this.isCut || added.isCut || removed.isCut || undefined,
      unchanged: (this.isWatchedWhole && !hasChange && !hasLaterChange) || undefined,
      leaves: this.leaves,
    };
    const isEmpty = lines.length === 0 && !report.cut && !report.unchanged && !report.leaves;
    const json = isEmpty ? '' : stringify(report);
    if (json !== this.#reported) emit({ type: 'call-page', call: this.call, ...report });
    this.#reported = json;
    return hasChange;
  }

  #selfChange(place: Node): 'clock' | 'feed' | undefined {
    if (this.proven.has(place)) return undefined;
    const found = selfChangeOf(place);
    if (found && found.aloneAt > this.#readAt) this.#clocks.set(place, found.kind);
    return this.#clocks.get(place) ?? found?.kind;
  }

  /** A line is left out if it holds text from one of the `others`, and none of the call's own beside that. */
  #ownLines(own: Node[], others: Node[]): [string, number][] {
    if (others.length === 0 || this.#text.size === 0) return [...this.#text];
    const recordsAt = (places: Node[]): MutationRecord[] => places.flatMap((place) => this.places.get(place) ?? []);
    const [ownPieces, otherPieces] = [piecesOf(recordsAt(own)), tickingPiecesOf(recordsAt(others))];
    const foreignIn = (text: string): string[] => otherPieces.filter((piece) => text.includes(piece));
    // A clock's place may have been empty, which leaves only its label on the line.
    const texts = [...this.#text.keys()].map((line) => line.toLowerCase());
    const labels = new Set(
      texts.flatMap((text) => foreignIn(text).flatMap((piece) => linesOf(text.replace(piece, '')))),
    );
    return [...this.#text].filter(([line]) => {
      const text = line.toLowerCase();
      const foreign = foreignIn(text);
      const isApart = (piece: string): boolean => !foreign.some((other) => other !== piece && other.includes(piece));
      const isForeign = foreign.length > 0 || labels.has(text);
      return !isForeign || ownPieces.some((piece) => text.includes(piece) && isApart(piece));
    });
  }
}
