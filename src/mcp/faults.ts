import type { Fault, Path } from './types.ts';

export type Faults = Generator<Fault, void, void>;

const QUOTED_LENGTH = 80;

export function error(rule: string, path: Path, title: string, fix: string, detail?: string): Fault {
  return { rule, severity: 'error', title, detail, fix, path };
}

export function warning(rule: string, path: Path, title: string, fix: string, detail?: string): Fault {
  return { rule, severity: 'warning', title, detail, fix, path };
}

export function isError(fault: Fault): boolean {
  return fault.severity === 'error';
}

export function shorten(text: string, length = QUOTED_LENGTH): string {
  return text.length > length ? `${text.slice(0, length)}…` : text;
}

export function quote(value: unknown): string {
  return shorten(JSON.stringify(value) ?? 'nothing');
}
