import type { Path } from '../../common/diff.ts';
import type { Fault } from './types.ts';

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
