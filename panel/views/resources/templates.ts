import { parse } from 'uri-template';
import { attempt } from '../../../src/common/within.ts';

export interface Template {
  variables: { name: string; isOptional: boolean }[];
  expand: (variables: Record<string, string>) => string;
}

/** Undefined for a URI that is no valid RFC 6570 template. */
export function readTemplate(uri: string): Template | undefined {
  const { ast, expand } = attempt(() => parse(uri)) ?? {};
  if (!ast || !expand) return undefined;
  const optional = new Map<string, boolean>();
  for (const part of ast.parts) {
    if (part.type !== 'expression') continue;
    const isQuery = part.operator === '?' || part.operator === '&';
    for (const { name } of part.variables) optional.set(name, isQuery && optional.get(name) !== false);
  }
  return {
    variables: [...optional].map(([name, isOptional]) => ({ name, isOptional })),
    // With no prototype, a variable named `constructor` is unset like any other.
    expand: (variables) => expand(Object.assign(Object.create(null) as Record<string, string>, variables)),
  };
}
