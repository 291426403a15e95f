import type { Tool } from '../model/types.ts';

const FILLER = new Set(['a', 'an', 'the', 'this', 'that', 'tool', 'please', 'will', 'can', 'is', 'are', 'its', 'your']);
/** A sign counts as a word, or "x + y" would be "x - y". */
const WORD = /[\p{L}\p{M}\p{N}]+|[\p{Sm}\p{Sc}\p{So}]|(?<= )[-*/%](?= )/gu;
/** In anything shorter, one word is a real difference. */
const WORDS_FOR_A_NEAR_MISS = 5;
const COMPARED_LENGTH = 4000;

function stem(word: string): string {
  return word.length > 3 ? word.replace(/(?:es|e|s)$/, '') : word;
}

const wordLists = new WeakMap<Tool, string[]>();

function wordsOf(tool: Tool): string[] {
  const known = wordLists.get(tool);
  if (known) return known;
  const written = tool.description.length > COMPARED_LENGTH ? '' : tool.description.toLowerCase();
  const words = (written.match(WORD) ?? []).filter((word) => !FILLER.has(word)).map(stem);
  wordLists.set(tool, words);
  return words;
}

/** What is left of each list once their common start and end are taken off. */
function difference(a: string[], b: string[]): [string[], string[]] {
  const shortest = Math.min(a.length, b.length);
  let start = 0;
  while (start < shortest && a[start] === b[start]) start++;
  let end = 0;
  while (start + end < shortest && a[a.length - 1 - end] === b[b.length - 1 - end]) end++;
  return [a.slice(start, a.length - end), b.slice(start, b.length - end)];
}

/** Whether two descriptions have the same words in the same order, or all but one that tells an agent little. */
export function readAlike(tool: Tool, other: Tool): boolean {
  const a = wordsOf(tool);
  const b = wordsOf(other);
  const isFarApart = Math.abs(a.length - b.length) > 1 || (a[0] !== b[0] && a.at(-1) !== b.at(-1));
  if (a.length === 0 || isFarApart) return false;
  const [ours, theirs] = difference(a, b);
  if (ours.length + theirs.length === 0) return true;
  if (ours.length > 1 || theirs.length > 1 || Math.min(a.length, b.length) < WORDS_FOR_A_NEAR_MISS) return false;
  // A number, or a word from the names as in move_left and move_right, is the whole point of the pair.
  const names = `${tool.name} ${other.name}`.toLowerCase();
  return ![...ours, ...theirs].some((word) => /\d/.test(word) || names.includes(word));
}
