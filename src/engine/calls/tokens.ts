import { estimateTokenCount } from 'tokenx';
import type { Tool } from '../model/types.ts';

/** A longer text is estimated from its start. */
const SAMPLE = 20_000;

/** `size` is the length of the whole, where `text` is only its start. */
export function estimateTokens(text: string, size = text.length): number {
  const sample = text.slice(0, SAMPLE);
  return sample ? Math.round((estimateTokenCount(sample) * size) / sample.length) : 0;
}

const estimates = new WeakMap<Tool, number>();

/** What a model is given of a tool on every turn: its name, description and input schema. */
export function tokensOf(tool: Tool): number {
  const { name, description, inputSchema } = tool;
  const tokens = estimates.get(tool) ?? estimateTokens(JSON.stringify({ name, description, inputSchema }));
  estimates.set(tool, tokens);
  return tokens;
}
