/** `trace` is a random word for one document, since a request does not say which frame made it. */
export interface CallLabel {
  call: number;
  trace: string;
}

/** Names a call's task. DevTools shows this in async stacks, and hands it back with each request that the call leads to. */
export function labelOf({ name, call, trace }: CallLabel & { name: string }): string {
  return `WebMCP call ${name.slice(0, 128)} [${trace}-${call}]`;
}

export function readLabel(label: string): CallLabel | undefined {
  const [, trace, call] = /^WebMCP call .* \[(\w+)-(\d+)\]$/s.exec(label) ?? [];
  return trace === undefined ? undefined : { trace, call: Number(call) };
}

/** Starts the id of a run that a probe makes. */
export const PROBE_RUN = 'probe-';
