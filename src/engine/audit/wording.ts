import { formatNumber } from '../../common/format.ts';
import { quote } from '../../common/text.ts';
import type { Tool } from '../model/types.ts';
import type { Evidence } from './types.ts';

export function overBudget(what: string, size: number, budget: number): string {
  return `${what} has ${formatNumber(size)} characters, and the budget is ${formatNumber(budget)}.`;
}

export function describedAs({ name, description }: Tool): Evidence {
  return { text: `${quote(name)} is described as ${quote(description, 200)}`, pointer: '/description' };
}
