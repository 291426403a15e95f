import { formatNumber } from '../../common/format.ts';

export function overBudget(what: string, size: number, budget: number): string {
  return `${what} has ${formatNumber(size)} characters, and the budget is ${formatNumber(budget)}.`;
}

export const TRIMMED = 'The log no longer holds the evidence.';
