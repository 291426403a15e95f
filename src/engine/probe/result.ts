// What a probe is asked and what it answers. It holds none of the probe's code, so anything may import it.
import { plural } from '../../common/text.ts';
import type { Safety } from '../model/types.ts';

/** `read`: only tools with `readOnlyHint`. `write`: also others that are not destructive. */
export const PROBE_SCOPES = ['read', 'write', 'all'] as const;
export type ProbeScope = (typeof PROBE_SCOPES)[number];

export const MAX_CALLS = 50;

/** The narrowest scope that calls a tool. */
export const SCOPE_FOR: Record<Safety, ProbeScope> = { read: 'read', write: 'write', destructive: 'all' };

export function isInScope(safety: Safety, scope: ProbeScope): boolean {
  return PROBE_SCOPES.indexOf(SCOPE_FOR[safety]) <= PROBE_SCOPES.indexOf(scope);
}

export interface ProbeOptions {
  /** `read` by default. */
  scope?: ProbeScope;
  /** The names of the tools to probe. By default, all of them. */
  tools?: string[];
  /** The same seed on the same site gives the same calls. 1 by default. */
  seed?: number;
  /** The most calls for one tool. 50 by default. */
  maxCalls?: number;
  /** Aborting it ends the probe, which resolves with what it has done. */
  signal?: AbortSignal;
  /** Told before each call. */
  onProgress?: (progress: ProbeProgress) => void;
}

export interface ProbeProgress {
  tool: string;
  /** The tools that are done, out of `total`. */
  done: number;
  total: number;
  calls: number;
}

export interface TriedTool {
  tool: string;
  frame: string;
  calls: number;
  /** The valid inputs that it took. */
  accepted: number;
  /** False if it refused every valid input, so that its real work never ran. */
  reached: boolean;
  /** The rules whose errors and warnings its calls raised. */
  findings: string[];
  /** Why it got fewer calls than it might have. */
  why?: string;
}

export type SkippedTool = Required<Pick<TriedTool, 'tool' | 'frame' | 'why'>>;

export interface ProbeResult {
  scope: ProbeScope;
  seed: number;
  calls: number;
  /** The signal ended it early. */
  stopped: boolean;
  tried: TriedTool[];
  skipped: SkippedTool[];
}

/** What came of a tool's calls, in a sentence or two. */
export function describeTried({ calls, accepted, reached, why }: TriedTool): string {
  const outcome = reached ? `${accepted} accepted.` : 'none accepted, so it was not really reached.';
  return [`${plural(calls, 'call')}, ${outcome}`, why].filter(Boolean).join(' ');
}

/** The totals, and then a line for each tool that was not probed in full. */
export function describeProbe({ scope, calls, stopped, tried, skipped }: ProbeResult): string[] {
  return [
    `${stopped ? 'Stopped after probing' : 'Probed'} ${plural(tried.length, 'tool')} with ${plural(calls, 'call')}, in scope ${scope}.`,
    ...tried.filter(({ reached, why }) => !reached || why).map((each) => `${each.tool}: ${describeTried(each)}`),
    ...skipped.map(({ tool, why }) => `${tool}: not probed. ${why}`),
  ];
}
