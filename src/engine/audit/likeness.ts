import type { Tool } from '../model/types.ts';

const FILLER = new Set(['a', 'an', 'the', 'this', 'that', 'tool', 'please', 'will', 'can', 'is', 'are', 'its', 'your']);
/** Any other word may be the whole point of a pair, as "ascending" and "descending" are. */
const SYNONYMS = [
  'each every all',
  'get fetch retrieve return give',
  'find search',
  'show display',
  'update modify edit',
];
/** A sign counts as a word, or "x + y" would be "x - y". */
const WORD = /[\p{L}\p{M}\p{N}]+|[\p{Sm}\p{Sc}\p{So}]|(?<= )[-*/%](?= )/gu;
/** In anything shorter, the choice of a word may be meant. */
const WORDS_FOR_SYNONYMS = 5;
const COMPARED_LENGTH = 4000;

function stem(word: string): string {
  return word.length > 3 ? word.replace(/(?:es|e|s)$/, '') : word;
}

const MEANINGS = new Map(SYNONYMS.flatMap((group) => group.split(' ').map((word) => [stem(word), group] as const)));
const gists = new WeakMap<Tool, string>();

function gistOf(tool: Tool): string {
  const known = gists.get(tool);
  if (known !== undefined) return known;
  const written = tool.description.length > COMPARED_LENGTH ? '' : tool.description.toLowerCase();
  const words = (written.match(WORD) ?? []).filter((word) => !FILLER.has(word)).map(stem);
  const gist = words.map((word) => (words.length >= WORDS_FOR_SYNONYMS && MEANINGS.get(word)) || word).join('\n');
  gists.set(tool, gist);
  return gist;
}

/** Whether two descriptions have the same words in the same order, but for filler and plain synonyms. */
export function readAlike(tool: Tool, other: Tool): boolean {
  return gistOf(tool) !== '' && gistOf(tool) === gistOf(other);
}
