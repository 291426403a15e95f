import { estimateTokenCount } from 'tokenx';
import { memoize } from '../../common/maps.ts';
import type { Tool } from '../model/types.ts';

/** A longer text is estimated from its start. */
const SAMPLE = 20_000;

/** `size` is the length of the whole, where `text` is only its start. */
export function estimateTokens(text: string, size = text.length): number {
  const sample = text.slice(0, SAMPLE);
  return sample ? Math.round((estimateTokenCount(sample) * size) / sample.length) : 0;
}

/** What a model is given of a tool on every turn: its name, description and input schema. */
export const tokensOf = memoize(({ name, description, inputSchema }: Tool) =>
  estimateTokens(JSON.stringify({ name, description, inputSchema })),
);
