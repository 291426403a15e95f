import generated from '../fixtures/forms-generated.json';
import core from '../fixtures/forms.json';

/** A path through an array index, a record key or an optional object means "add it first". */
export interface Step {
  path: string;
  type?: string;
  choose?: unknown;
  clear?: boolean;
}

export interface FormCase {
  id: string;
  why: string;
  inputSchema: unknown;
  fill: Step[];
  expect: { args?: unknown; invalid?: string };
}

export const formCases = [...core, ...generated] as FormCase[];
