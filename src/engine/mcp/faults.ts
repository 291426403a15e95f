import type { Path } from '../../common/json.ts';

/** Checking a text stops after this many errors: its verdict can no longer change. */
export const TEXT_ERRORS = 1000;

/** Faults of one kind in one message. */
export const MESSAGE_FAULTS = 50;

export interface Fault {
  rule: string;
  /** An error makes the message invalid. A warning leaves the verdict alone. */
  severity: 'error' | 'warning';
  /** Our own words only, never a part of the message, so that it can be published. */
  title: string;
  /** May quote the message. */
  detail?: string;
  fix: string;
  /** Where it is in the message, unless `offset` gives its place in the JSON text. */
  path: Path;
  offset?: number;
}

export type Faults = Generator<Fault, void, void>;

export function error(rule: string, path: Path, title: string, fix: string, detail?: string): Fault {
  return { rule, severity: 'error', title, detail, fix, path };
}

export function warning(rule: string, path: Path, title: string, fix: string, detail?: string): Fault {
  return { rule, severity: 'warning', title, detail, fix, path };
}

export function isError(fault: Fault): boolean {
  return fault.severity === 'error';
}
