import { childPointer } from '../../../common/json.ts';
import { quote } from '../../../common/text.ts';
import { TOOL_HINTS } from '../../../events/hints.ts';
import type { Tool } from '../../model/types.ts';
import type { Rule } from '../types.ts';

function bare(name: string): string {
  return name.toLowerCase().replace(/[_-]|hint$/g, '');
}

function isSet(tool: Tool, member: string): boolean {
  return member === 'outputSchema' ? tool.outputSchema !== undefined : tool.annotations[member] === true;
}

function dropped(tool: Tool): string[] {
  return tool.ref.slot ? [] : (tool.document.drops ?? []).filter((member) => isSet(tool, member));
}

function losesItsWarning(tool: Tool): boolean {
  return dropped(tool).includes('destructiveHint') && !isSet(tool, 'consequentialHint');
}

/** A lone destructiveHint has a graver rule, and a tool that sets both hints has said all that it can. */
function isWorthNoting(tool: Tool, member: string): boolean {
  return member !== 'destructiveHint' && !(member === 'consequentialHint' && isSet(tool, 'destructiveHint'));
}

export const HINT_RULES: Rule[] = [
  {
    id: 'hints-contradict',
    severity: 'warning',
    basis: 'advice',
    title: 'The hints contradict each other',
    reason: 'An agent that trusts readOnlyHint calls this tool without asking the person.',
    fix: 'Keep the hint that is true, and remove the other.',
    tool: (tool) =>
      ['destructiveHint', 'consequentialHint']
        .filter((hint) => isSet(tool, 'readOnlyHint') && isSet(tool, hint))
        .map((hint) => ({ text: `readOnlyHint and ${hint} are both true.`, pointer: `/annotations/${hint}` })),
  },
  {
    id: 'hint-invalid',
    severity: 'warning',
    basis: 'specification',
    title: 'A hint is misspelt or is not a boolean',
    reason: 'The browser ignores a name that it does not know, and reads any text, even "false", as true.',
    fix: 'Spell the hint exactly, and set it to true or false.',
    tool: ({ annotations }) =>
      Object.entries(annotations).flatMap(([name, value]) => {
        const meant = TOOL_HINTS.find((hint) => bare(hint) === bare(name));
        const pointer = childPointer('/annotations', name);
        if (meant === name) return typeof value === 'boolean' ? [] : [{ text: `${name} is ${quote(value)}.`, pointer }];
        return meant && !(meant in annotations) ? [{ text: `${quote(name)} should be ${meant}.`, pointer }] : [];
      }),
  },
  {
    id: 'destructive-unmarked',
    severity: 'warning',
    basis: 'advice',
    title: 'Agents are not told that it is destructive',
    reason: 'destructiveHint belongs to MCP. WebMCP has consequentialHint, by which an agent knows to ask first.',
    fix: 'Set consequentialHint: true as well.',
    isCommon: () => true,
    tool: (tool) =>
      losesItsWarning(tool)
        ? [
            {
              text: 'This runtime’s getTools() lists it without destructiveHint.',
              pointer: '/annotations/destructiveHint',
            },
          ]
        : [],
  },
  {
    id: 'hint-dropped',
    severity: 'info',
    basis: 'advice',
    title: 'This runtime drops a hint',
    reason: 'An agent that lists the tools through this runtime never sees it. Other runtimes may pass it on.',
    fix: 'Keep it, and if an agent must know, say so in the description too.',
    isCommon: () => true,
    tool: (tool) =>
      dropped(tool)
        .filter((member) => isWorthNoting(tool, member))
        .map((member) => ({
          text: `getTools() lists it without ${member}.`,
          pointer: member === 'outputSchema' ? '/outputSchema' : childPointer('/annotations', member),
        })),
  },
];
