import { getOrCreate, memoize } from '../../../common/maps.ts';
import { elapsed } from '../natives.ts';
import { activity } from '../timing.ts';
import { isElement } from './roots.ts';
import type { Fields } from './visible-text.ts';

// Which places change by themselves, as a clock does.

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
  /** One of them came too long after any action to be its prompt effect. */
  hasComeLate: boolean;
}

/** Changes this close together are one. */
const SAME_CHANGE_MS = 8;
/** How far a timer strays. */
const JITTER_MS = 40;
const SLACK_MS = 300;
const PROMPT_MS = 100;
/** The usual pace of a clock, and the slowest whose next tick is waited for. */
const TICK_MS = { usual: 1000, slowest: 2000 };

const rhythms = new WeakMap<object, Rhythm>();
/** Stands for an element's children where they take turns on show, as a carousel's slides do. */
const slidesOf = memoize<Node, object>(() => ({}));
const slides = new WeakSet<Node>();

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
  const aloneAt = isAlone ? at : (last?.aloneAt ?? 0);
  const hasComeLate = last?.hasComeLate === true || at - activity.lastAction > PROMPT_MS;
  rhythms.set(place, { at, gap, longestGap, isEven, alone, mostAlone, aloneAt, hasComeLate });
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
  return node !== null && paceOf(rhythms.get(slidesOf(node))) !== undefined;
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

/** The series that a slide is in, beside its own. */
function turnsOf(place: Node): Rhythm | undefined {
  return slides.has(place) && place.parentNode ? rhythms.get(slidesOf(place.parentNode)) : undefined;
}

/** Whether a place's last change may be one of a clock's first two ticks, and the next is not yet overdue. */
export function mayTickAgain(place: Node): boolean {
  const rhythm = rhythms.get(place) ?? turnsOf(place);
  if (!rhythm?.hasComeLate || selfChangeOf(place)) return false;
  const pace = rhythm.gap <= TICK_MS.slowest ? Math.max(rhythm.gap, TICK_MS.usual) : TICK_MS.usual;
  return elapsed() < rhythm.at + pace + SLACK_MS;
}

export function selfChangeOf(place: Node): ReturnType<typeof paceOf> {
  const pace = paceOf(rhythms.get(place)) ?? paceOf(turnsOf(place));
  const grid = !pace && grids.size > 0 && grids.get(tagPath(place));
  const shared = grid && grid.cells >= GRID_CELLS ? paceOf(rhythms.get(grid)) : undefined;
  return pace ?? (shared && { ...shared, kind: 'feed' });
}

/** `clock`: it changes at an even pace, with or without a call. `feed`: it keeps changing by itself, at any pace. */
function paceOf(rhythm: Rhythm | undefined): { kind: 'clock' | 'feed'; aloneAt: number } | undefined {
  if (!rhythm || !isGoing(rhythm)) return undefined;
  const { isEven, mostAlone, aloneAt } = rhythm;
  if (isEven && mostAlone > 0) return { kind: 'clock', aloneAt };
  return mostAlone >= 3 ? { kind: 'feed', aloneAt } : undefined;
}
