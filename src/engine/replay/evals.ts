import { parseJson } from '../../common/json.ts';
import type { ReplayChoices } from '../recording/format.ts';
import { Carries } from './carries.ts';
import type { Step } from './steps.ts';
import { isIdentifier } from './origins.ts';
import { mapLeaves } from './values.ts';

const PROMPT = 'TODO: write what a person would ask for, so that the agent makes this call.';

/** One case for each call, in the format of Google's webmcp-evals. An id that the page made up may be anything. */
export function evalCases(steps: readonly Step[], { uncarried = [] }: ReplayChoices): string {
  const carries = new Carries(steps);
  const cases = steps.map(({ call, input, obstacle }, index) => {
    const fresh = carries
      .usedBy(index)
      .filter((carry) => !carry.isHeld && isIdentifier(carry) && !uncarried.includes(carry.text));
    const open = (leaf: unknown, key: string, isKey?: boolean): unknown =>
      !isKey && fresh.some(({ text, keys }) => text === String(leaf) && keys.has(key)) ? { $type: typeof leaf } : leaf;
    return {
      name: `${index + 1}. ${call.name}`,
      messages: [{ role: 'user', type: 'message', content: PROMPT }],
      expectedCall: [{ functionName: call.name, arguments: obstacle ? undefined : mapLeaves(parseJson(input), open) }],
    };
  });
  return `${JSON.stringify(cases, null, 2)}\n`;
}
