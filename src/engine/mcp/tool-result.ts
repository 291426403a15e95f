import { toolResult } from './rules/content.ts';
import { checkShape, object } from './rules/shape.ts';
import type { Fault } from './types.ts';

const SHAPE = object(toolResult);

/** What an MCP client would refuse (an error) or misread (a warning) in a result of `tools/call`. */
export function toolResultFaults(result: unknown): Fault[] {
  return checkShape(SHAPE, 'result', result);
}
