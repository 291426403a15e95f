const QUOTED_LENGTH = 80;

export function shorten(text: string, length: number): string {
  return text.length > length ? `${text.slice(0, length - 1).toWellFormed()}…` : text;
}

/** A page's value as short JSON, for a sentence of ours. */
export function quote(value: unknown, length = QUOTED_LENGTH): string {
  return shorten(JSON.stringify(value), length);
}

export function figure(count: number): string {
  return count.toLocaleString('en-US');
}

export function overBudget(what: string, size: number, budget: number): string {
  return `${what} has ${figure(size)} characters, and the budget is ${figure(budget)}.`;
}

export function lapse(milliseconds: number): string {
  return milliseconds < 1000 ? `${Math.round(milliseconds)} ms` : `${(milliseconds / 1000).toFixed(1)} s`;
}
