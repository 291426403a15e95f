import type { Tool, ToolResult } from '../webmcp.ts';
import { refuse } from './results.ts';

// The browser never checks input against a tool's schema. Here one description gives both the schema and the check.

type Parameter = { description: string; default?: unknown } & (
  | { type: 'string'; enum?: readonly string[] }
  | { type: 'integer'; minimum: number; maximum: number }
);

interface Definition<Input> extends Omit<Tool, 'inputSchema' | 'execute'> {
  parameters: Record<keyof Input, Parameter>;
  required?: (keyof Input & string)[];
  /** Gets checked input, with defaults filled in. */
  run: (input: Input) => ToolResult | Promise<ToolResult>;
}

/** What the value should have been, if it does not fit. */
function expectation(parameter: Parameter, value: unknown): string | undefined {
  if (parameter.type === 'integer') {
    const { minimum, maximum } = parameter;
    const fits = typeof value === 'number' && Number.isInteger(value) && value >= minimum && value <= maximum;
    return fits ? undefined : `a whole number from ${minimum} to ${maximum}`;
  }
  if (!parameter.enum) return typeof value === 'string' ? undefined : 'a string';
  return parameter.enum.some((choice) => choice === value) ? undefined : `one of ${parameter.enum.join(', ')}`;
}

function findProblems(input: object, parameters: Map<string, Parameter>, required: string[]): string[] {
  const given = new Map<string, unknown>(Object.entries(input));
  const problems = [...parameters].flatMap(([name, parameter]) => {
    const expected = (given.has(name) || required.includes(name)) && expectation(parameter, given.get(name));
    return expected ? [`${name} must be ${expected}.`] : [];
  });
  const unknown = [...given.keys()].find((name) => !parameters.has(name));
  return unknown === undefined ? problems : [...problems, `There is no parameter "${unknown.slice(0, 40)}".`];
}

export function defineTool<Input>({ parameters, required, run, ...tool }: Definition<Input>): Tool {
  const byName = new Map(Object.entries<Parameter>(parameters));
  const defaults = Object.fromEntries([...byName].map(([name, parameter]) => [name, parameter.default]));
  return {
    ...tool,
    inputSchema: { type: 'object', properties: parameters, ...(required && { required }), additionalProperties: false },
    execute(input = {}) {
      if (typeof input !== 'object' || input === null || Array.isArray(input))
        return refuse('The input must be an object.');
      const problems = findProblems(input, byName, required ?? []);
      return problems.length > 0 ? refuse(problems.join(' ')) : run({ ...defaults, ...input } as Input);
    },
  };
}
