import { memoize } from '../../common/maps.ts';
import { quote } from '../../common/text.ts';
import type { Evidence, Tool } from '../model/types.ts';

const FILLER = new Set(['a', 'an', 'the', 'this', 'that', 'tool', 'please', 'will', 'can', 'is', 'are', 'its', 'your']);
/** Any other word may be the whole point of a pair, as "ascending" and "descending" are. */
const SYNONYMS = [
  'each every all',
  'get fetch retrieve return give',
  'find search',
  'show display',
  'update modify edit',
];
/** Close enough for a note, though a site may mean something by the choice. */
const NEAR_SYNONYMS = [
  'update modify edit change',
  'delete remove erase',
  'get fetch retrieve',
  'find search lookup',
  'show display',
];
/** Words that would fit any tool. */
const EMPTY_NOUNS =
  'data info information stuff thing something result value action function operation task todo tbd description';
const EMPTY_WORDS =
  'get return fetch retrieve do does run perform handle process execute call set update use used some it to for of and';
/** A sign counts as a word, or "x + y" would be "x - y". */
const WORD = /[\p{L}\p{M}\p{N}]+|[\p{Sm}\p{Sc}\p{So}]|(?<= )[-*/%](?= )/gu;
/** In anything shorter, the choice of a word may be meant. */
const WORDS_FOR_SYNONYMS = 5;
const COMPARED_LENGTH = 4000;

function stem(word: string): string {
  return word.length > 3 ? word.replace(/(?:es|e|s)$/, '') : word;
}

function meaningsOf(groups: string[]): Map<string, string> {
  return new Map(groups.flatMap((group) => group.split(' ').map((word) => [stem(word), group] as const)));
}

const MEANINGS = meaningsOf(SYNONYMS);
const NEAR_MEANINGS = meaningsOf(NEAR_SYNONYMS).set('modifi', NEAR_SYNONYMS[0] ?? '');
const NOUNS = new Set(EMPTY_NOUNS.split(' ').map(stem));
const EMPTY = new Set([...NOUNS, ...EMPTY_WORDS.split(' ').map(stem)]);

export function splitName(name: string): string[] {
  return name
    .replace(/([a-z\d])([A-Z])/g, '$1 $2')
    .toLowerCase()
    .split(/[ _.-]+/);
}

/** A tool's words, in forms that are equal for tools which read alike. */
export const readingOf = memoize((tool: Tool) => {
  const written = tool.description.length > COMPARED_LENGTH ? '' : tool.description.toLowerCase();
  const words = (written.match(WORD) ?? []).filter((word) => !FILLER.has(word)).map(stem);
  const name = splitName(tool.name);
  const near = (some: string[]): string =>
    some.map((word) => NEAR_MEANINGS.get(word) ?? NEAR_MEANINGS.get(stem(word)) ?? word).join('\n');
  const gist = words.map((word) => (words.length >= WORDS_FOR_SYNONYMS && MEANINGS.get(word)) || word).join('\n');
  return { words, gist, nearGist: near(words), name: name.join('\n'), nearName: near(name) };
});

/** Whether two descriptions have the same words in the same order, but for filler and plain synonyms. */
export function readAlike(tool: Tool, other: Tool): boolean {
  return readingOf(tool).gist !== '' && readingOf(tool).gist === readingOf(other).gist;
}

export function saysNothing(tool: Tool): boolean {
  const { words } = readingOf(tool);
  return words.some((word) => NOUNS.has(word)) && words.every((word) => EMPTY.has(word));
}

export function describedAs({ name, description }: Tool): Evidence {
  return { text: `${quote(name)} is described as ${quote(description, 200)}`, pointer: '/description' };
}
