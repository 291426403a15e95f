import { childPointer } from '../../../common/json.ts';
import { quote } from '../../../common/text.ts';
import { TOOL_HINTS } from '../../../events/hints.ts';
import type { Tool } from '../../model/types.ts';
import type { Evidence, RulesById } from '../types.ts';

function bare(name: string): string {
  return name.toLowerCase().replace(/[_-]|hint$/g, '');
}

function isSet(tool: Tool, member: string): boolean {
  return member === 'outputSchema' ? tool.outputSchema !== undefined : tool.annotations[member] === true;
}

/** What the runtime lists a tool without, of the members that `matters` picks. */
function dropped(tool: Tool, matters: (member: string) => boolean): Evidence[] {
  const members = tool.ref.slot ? [] : (tool.document.drops ?? []);
  return members
    .filter((member) => isSet(tool, member) && matters(member))
    .map((member) => ({
      text: `getTools() lists it without ${member}.`,
      pointer: member === 'outputSchema' ? '/outputSchema' : childPointer('/annotations', member),
    }));
}

/** A lone destructiveHint has a graver rule, and a tool that sets both hints has said all that it can. */
function isWorthNoting(tool: Tool, member: string): boolean {
  return member !== 'destructiveHint' && !(member === 'consequentialHint' && isSet(tool, 'destructiveHint'));
}

export const HINT_RULES: RulesById = {
  'hints-contradict': {
    severity: 'warning',
    title: 'The hints contradict each other',
    reason: 'An agent that trusts readOnlyHint calls this tool without asking the person.',
    fix: 'Keep the hint that is true, and remove the other.',
    tool: (tool) =>
      ['destructiveHint', 'consequentialHint']
        .filter((hint) => isSet(tool, 'readOnlyHint') && isSet(tool, hint))
        .map((hint) => ({ text: `readOnlyHint and ${hint} are both true.`, pointer: `/annotations/${hint}` })),
  },
  'hint-invalid': {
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
  'destructive-unmarked': {
    severity: 'warning',
    title: 'Agents are not told that it is destructive',
    reason: 'destructiveHint belongs to MCP. WebMCP has consequentialHint, by which an agent knows to ask first.',
    fix: 'Set consequentialHint: true as well.',
    isCommon: () => true,
    tool: (tool) => dropped(tool, (member) => member === 'destructiveHint' && !isSet(tool, 'consequentialHint')),
  },
  'hint-dropped': {
    severity: 'info',
    title: 'This runtime drops a hint',
    reason: 'An agent that lists the tools through this runtime never sees it. Other runtimes may pass it on.',
    fix: 'Keep it, and if an agent must know, say so in the description too.',
    isCommon: () => true,
    tool: (tool) => dropped(tool, (member) => isWorthNoting(tool, member)),
  },
};
