import { METHODS } from './rules/methods.ts';
import { anyObject, checkShape } from './rules/shape.ts';
import type { Fault } from './types.ts';

/** What an MCP client would refuse (an error) or misread (a warning) in a result of `tools/call`. */
export function toolResultFaults(result: unknown): Fault[] {
  return checkShape(METHODS.get('tools/call')?.result ?? anyObject, 'result', result, 'handshake');
}
