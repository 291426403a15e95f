import type { BodyOf } from './events.ts';

const LONGEST = 200;

/** What an `mcp` event keeps of a message beside its payload. */
export function outlineOf(id: unknown, method: unknown): Pick<BodyOf<'mcp'>, 'rpcId' | 'method'> {
  const isShort = (value: unknown): value is string => typeof value === 'string' && value.length <= LONGEST;
  return {
    rpcId: isShort(id) || (typeof id === 'number' && Number.isFinite(id)) ? id : undefined,
    method: isShort(method) ? method : undefined,
  };
}
