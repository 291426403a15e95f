// Tells which item of a live list is the one that was recorded. Position never does.
import { dig, type Path, scalarText, writeExact } from '../../common/json.ts';
import { getOrCreate } from '../../common/maps.ts';
import type { Freshness, Side } from './freshness.ts';
import { isIdKey, isInList, isSmall, isUniversal, leavesOf, ownIdKey, splitWords, UUID } from './values.ts';

/** An item's id, and what tells it from others without that: its members that are neither ids nor fresh, as JSON. */
export interface StableMembers {
  id: string;
  /** The texts that the flow wrote, all texts, and those with the numbers and flags. */
  written: string[];
  texts: string[];
  all: string[];
}

export function idOf(item: unknown): string {
  return scalarText(item) ?? scalarText(dig(item, ownIdKey(item) ?? '')) ?? '';
}

/** `varies` says which members the person has marked. */
export function stableMembers(
  item: unknown,
  side: Side,
  freshness: Freshness,
  varies: (path: Path, text: string) => boolean,
): StableMembers {
  const id = idOf(item);
  const members: StableMembers = { id, written: [], texts: [], all: [] };
  for (const { leaf, text, path, key } of leavesOf(item)) {
    if (path.length === 0 || isInList(path) || isIdKey(key)) continue;
    const isText = typeof leaf === 'string';
    const value = isText && side === 'recorded' ? freshness.translate(text) : leaf;
    const member = writeExact([path, value]);
    const isFresh = (word: string): boolean =>
      UUID.test(word) || freshness.isInRun(word, side) || (isText && word === id && !isUniversal(id));
    if (typeof value === 'string' && freshness.written.has(value)) members.written.push(member);
    else if (splitWords(text).some(isFresh) || varies(path, text)) continue;
    if (isText) members.texts.push(member);
    members.all.push(member);
  }
  members.texts.sort();
  // A text that the flow wrote settles it, so a count or a rank beside it may differ.
  return { ...members, all: members.written.length > 0 ? members.texts : members.all.sort() };
}

/** `same`: known to be the same thing. `made`: the one new item. `guess`: set side by side to show what differs, no more. */
export interface Pair {
  index: number;
  how: 'same' | 'made' | 'guess';
}

function indexesBy(keys: string[]): Map<string, number[]> {
  const indexes = new Map<string, number[]>();
  keys.forEach((key, index) => key && getOrCreate(indexes, key, () => []).push(index));
  return indexes;
}

/** For each recorded item, the live one that stands for it. `earlierIds` were in the live list before the latest write. */
export function pairItems(
  ours: StableMembers[],
  theirs: StableMembers[],
  freshness: Freshness,
  writes: boolean,
  earlierIds: string[],
): (Pair | undefined)[] {
  const pairs: (Pair | undefined)[] = ours.map(() => undefined);
  const free = new Set(theirs.keys());
  const pairEach = (how: Pair['how'], find: (item: StableMembers) => number | undefined): void =>
    ours.forEach((item, at) => {
      const index = pairs[at] ? undefined : find(item);
      if (index !== undefined && free.delete(index)) pairs[at] = { index, how };
    });
  const byId = indexesBy(theirs.map(({ id }) => id));
  const withId = (ids: string[]): number[] => ids.flatMap((id) => byId.get(id)?.find((at) => free.has(at)) ?? []);
  const knownAs = (id: string): string[] => freshness.counterpartsOf(id).map(({ text }) => text);
  /** If the flow made it, the row with the recorded id is the recording's, and not this run's. */
  const mayBeMade = ({ id, written }: StableMembers): boolean =>
    written.length > 0 && (isSmall(id) ? !knownAs(id).includes(id) : knownAs(id).length === 0);
  const isBare = (item: StableMembers | undefined): boolean => item?.id !== '' && item?.all.length === 0;

  // By id. A counter names another row in another database, so the texts that set the item apart have to agree too.
  const byText = indexesBy(ours.flatMap(({ texts }) => texts));
  pairEach('same', (item) => {
    const names = ours.length > 1 ? item.texts.filter((text) => byText.get(text)?.length === 1) : [];
    const agrees = (other: StableMembers | undefined): boolean =>
      names.length > 0 ? names.every((name) => other?.texts.includes(name)) : other?.all.join() === item.all.join();
    const found = withId([...knownAs(item.id), ...(mayBeMade(item) ? [] : [item.id])]);
    return found.find((at) => isUniversal(item.id) || agrees(theirs[at]));
  });

  // By members, if exactly one item on each side has them.
  const twins = indexesBy(ours.map(({ all }, at) => (pairs[at] ? '' : all.join())));
  const byMembers = indexesBy(theirs.map(({ all }, at) => (free.has(at) ? all.join() : '')));
  pairEach('same', (item) => {
    const found = twins.get(item.all.join())?.length === 1 ? (byMembers.get(item.all.join()) ?? []) : [];
    const isNew = (at: number): boolean => !freshness.liveIds.has(theirs[at]?.id ?? '');
    const matches = found.length > 1 && mayBeMade(item) ? found.filter(isNew) : found;
    return matches.length === 1 ? matches[0] : undefined;
  });

  // Bare ids have no members. One is the flow's own only if it came with the flow's write, while all others stayed.
  const [first = 0] = free;
  const isOneMore = writes || (earlierIds.length > 0 && earlierIds.length === theirs.length - 1);
  if (free.size === 1 && ours.length === theirs.length && isOneMore && !earlierIds.includes(theirs[first]?.id ?? '')) {
    pairEach('made', (item) => (isBare(item) && isBare(theirs[first]) ? first : undefined));
  }
  ours.forEach((item, at) => {
    const isOpen = freshness.hasWritten && free.size > 0 && isBare(item) && knownAs(item.id).length === 0;
    if (isOpen && pairs[at]) pairs[at].how = 'guess';
  });

  pairEach('guess', ({ id }) => withId([...knownAs(id), id])[0]);
  const left = [...free].reverse();
  pairEach('guess', () => left.pop());
  return pairs;
}
