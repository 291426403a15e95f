import { getOrCreate, memoize } from '../../../common/maps.ts';
import { elapsed } from '../natives.ts';
import { type Fields, isElement, isShown } from './visible-text.ts';

// Makes sense of mutations: which places change by themselves, as a clock does, and which were only drawn again.

/** The series of changes that a place is in. */
interface Rhythm {
  at: number;
  gap: number;
  longestGap: number;
  /** Its last three changes were evenly spaced. */
  isEven: boolean;
  /** How many in a row came with no call or person to explain them, and the most that ever did. */
  alone: number;
  mostAlone: number;
  aloneAt: number;
}

/** Changes this close together are one. */
const SAME_CHANGE_MS = 8;
/** How far a timer strays. */
const JITTER_MS = 40;
const SLACK_MS = 300;

const rhythms = new WeakMap<object, Rhythm>();
/** Stands for an element's children where they take turns on show, as a carousel's slides do. */
const slidesOf = memoize<Node, object>(() => ({}));
const slides = new WeakSet<Node>();

/** Mutations by the element, or shadow root, that they changed. */
export function byPlace(records: MutationRecord[]): Map<Node, MutationRecord[]> {
  const places = new Map<Node, MutationRecord[]>();
  for (const record of records) {
    const { type, target } = record;
    getOrCreate(places, (type === 'characterData' && target.parentNode) || target, () => []).push(record);
  }
  return places;
}

function goneTexts({ type, oldValue, removedNodes }: MutationRecord): (string | null)[] {
  return type === 'characterData' ? [oldValue] : Array.from(removedNodes, (node) => node.textContent);
}

function newNodes({ type, target, addedNodes }: MutationRecord): Node[] {
  return type === 'characterData' ? [target] : [...addedNodes];
}

export function changesText(records: MutationRecord[]): boolean {
  const came = records.flatMap(newNodes).map((node) => node.textContent);
  return records.flatMap(goneTexts).join('') !== came.join('');
}

function isGoing({ at, longestGap }: Rhythm): boolean {
  return elapsed() - at <= 3 * longestGap + SLACK_MS;
}

/** Returns whether the place is changing at an even pace. */
function noteChange(place: object, isAlone: boolean): boolean {
  const at = elapsed();
  const known = rhythms.get(place);
  if (known && at - known.at < SAME_CHANGE_MS) return known.isEven;
  const last = known && (known.longestGap === 0 || isGoing(known)) ? known : undefined;
  const gap = last ? at - last.at : 0;
  const alone = isAlone ? (last?.alone ?? 0) + 1 : 0;
  // The less that a call can explain of a series, the more it may stray on a busy machine.
  const isEven = !!last?.gap && Math.abs(gap - last.gap) <= Math.max(JITTER_MS, gap / (alone > 1 ? 4 : 12));
  const [longestGap, mostAlone] = [Math.max(gap, last?.longestGap ?? 0), Math.max(alone, last?.mostAlone ?? 0)];
  rhythms.set(place, { at, gap, longestGap, isEven, alone, mostAlone, aloneAt: isAlone ? at : (last?.aloneAt ?? 0) });
  return isEven;
}

/** Places that have one path of tags, as the cells of a table of prices do, where each changes too seldom to tell. */
const grids = new Map<string, { cells: number }>();
/** So many of them have changed by themselves, one after another. */
const GRID_CELLS = 5;
const MOST_GRIDS = 200;

function tagPath(node: Node | null): string {
  return node && isElement(node) ? `${tagPath(node.parentNode)} ${node.localName}#${node.id}` : '';
}

/** As `noteChange`, for a change of a place's text. */
export function noteText(place: Node, isAlone: boolean): boolean {
  if (grids.size > MOST_GRIDS) grids.clear();
  if (isAlone) getOrCreate(grids, tagPath(place), () => ({ cells: 0 }));
  const grid = grids.size > 0 && grids.get(tagPath(place));
  if (grid) {
    const last = rhythms.get(grid);
    noteChange(grid, isAlone);
    if (isAlone && !rhythms.has(place) && rhythms.get(grid) !== last) grid.cells += 1;
  }
  return noteChange(place, isAlone);
}

/** Notes each element of which several children were restyled at once, and returns them. */
export function noteTurns(records: MutationRecord[], isAlone: boolean): Node[] {
  const restyled = new Set(records.filter(({ attributeName }) => attributeName).map(({ target }) => target));
  const families = [...Map.groupBy(restyled, ({ parentNode }) => parentNode)];
  return families.flatMap(([parent, children]) => {
    if (!parent || children.length < 2) return [];
    for (const child of children) slides.add(child);
    noteChange(slidesOf(parent), isAlone);
    return [parent];
  });
}

export function isCarousel(node: Node | null): boolean {
  return node !== null && paceOf(slidesOf(node)) !== undefined;
}

/** By field: in how many idle spells in a row its value has moved. */
const idleMoves = new WeakMap<Element, number>();

/** Takes the fields' values at the two ends of a spell in which no call or person acted. */
export function noteIdleSpell(before: Fields, after: Fields): void {
  for (const [field, value] of after) {
    idleMoves.set(field, (before.get(field) ?? value) === value ? 0 : (idleMoves.get(field) ?? 0) + 1);
  }
}

/** As a player's position does. */
export function movesByItself(field: Element): boolean {
  return (idleMoves.get(field) ?? 0) >= 2;
}

export function selfChangeOf(place: Node): ReturnType<typeof paceOf> {
  const carousel = slides.has(place) ? place.parentNode : null;
  const pace = paceOf(place) ?? (carousel && paceOf(slidesOf(carousel)));
  const grid = !pace && grids.size > 0 && grids.get(tagPath(place));
  const shared = grid && grid.cells >= GRID_CELLS ? paceOf(grid) : undefined;
  return pace ?? (shared && { ...shared, kind: 'feed' });
}

/** `clock`: it changes at an even pace, with or without a call. `feed`: it keeps changing by itself, at any pace. */
function paceOf(place: object): { kind: 'clock' | 'feed'; aloneAt: number } | undefined {
  const rhythm = rhythms.get(place);
  if (!rhythm || !isGoing(rhythm)) return undefined;
  const { isEven, mostAlone, aloneAt } = rhythm;
  if (isEven && mostAlone > 0) return { kind: 'clock', aloneAt };
  return mostAlone >= 3 ? { kind: 'feed', aloneAt } : undefined;
}

function textsIn(node: Node): (string | null)[] {
  return node.nodeType === Node.TEXT_NODE ? [node.nodeValue] : [...node.childNodes].flatMap(textsIn);
}

/** The pieces of text that left a place and came to it, in a form to look for in lines. */
function piecesIn(record: MutationRecord): [gone: string[], came: string[]] {
  const tidy = (texts: (string | null)[]): string[] =>
    texts.map((text) => (text ?? '').replace(/\s+/g, ' ').trim().toLowerCase()).filter(Boolean);
  const gone = record.type === 'characterData' ? [record.oldValue] : [...record.removedNodes].flatMap(textsIn);
  const isSlide = record.attributeName !== null && isCarousel(record.target.parentNode);
  return [tidy(gone), tidy((isSlide ? [record.target] : newNodes(record)).flatMap(textsIn))];
}

export function piecesOf(records: MutationRecord[]): string[] {
  return [...new Set(records.flatMap(piecesIn).flat())];
}

/** Where each tick draws a whole view again, what a tick has left as it was is no part of the clock. */
export function tickingPiecesOf(records: MutationRecord[]): string[] {
  const ticks = records.filter((record) => changesText([record])).map(piecesIn);
  const steady = new Set(
    ticks.flatMap(([gone, came]) => {
      const kept = new Set(came);
      return gone.filter((piece) => kept.has(piece));
    }),
  );
  return piecesOf(records).filter((piece) => !steady.has(piece));
}

function markupOf(nodes: Node[]): string {
  const drawn = nodes.filter((node) => !/^(?:script|template|link|meta|#comment)$/i.test(node.nodeName));
  return drawn.map((node) => (isElement(node) ? node.outerHTML : node.nodeValue)).join('');
}

/** Whether a place may look different now: a spinner that came and went, or the same rows drawn again, do not. */
export function looksDifferent(place: Node, records: MutationRecord[]): boolean {
  // The title shows in the tab.
  if (isElement(place) && !isShown(place) && !/^(?:title|head)$/.test(place.localName)) return false;
  const firstValues = new Map<string, string | null>();
  const [came, gone] = [new Set<Node>(), new Set<Node>()];
  for (const { attributeName, oldValue, addedNodes, removedNodes } of records) {
    if (attributeName && !firstValues.has(attributeName)) firstValues.set(attributeName, oldValue);
    for (const node of removedNodes) if (!came.delete(node)) gone.add(node);
    for (const node of addedNodes) came.add(node);
  }
  const isMoved = [...came].some((node) => gone.has(node));
  // An element is left with an empty class or style where it had none.
  const now = (name: string): string | null => (place as Element).getAttribute(name);
  const isRestyled = [...firstValues].some(([name, was]) =>
    name === 'class' || name === 'style' ? (was ?? '') !== (now(name) ?? '') : was !== now(name),
  );
  return isMoved || isRestyled || markupOf([...came]) !== markupOf([...gone]);
}
