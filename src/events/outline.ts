import type { BodyOf } from './events.ts';
import type { Snapshot } from './values.ts';

const LONGEST = 200;

/** What an `mcp` event keeps of a message beside its payload. */
export function outlineOf(id: unknown, method: unknown): Pick<BodyOf<'mcp'>, 'rpcId' | 'method'> {
  const isShort = (value: unknown): value is string => typeof value === 'string' && value.length <= LONGEST;
  return {
    rpcId: isShort(id) || (typeof id === 'number' && Number.isFinite(id)) ? id : undefined,
    method: isShort(method) ? method : undefined,
  };
}

export function tooLargeToKeep(size: number): Snapshot {
  return { json: 'null', size, marks: [{ path: '', kind: 'cut', label: 'too large to keep' }] };
}
