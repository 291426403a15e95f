import { quote } from '../../../common/text.ts';
import type { Tool } from '../../model/types.ts';
import { describedAs, differBySynonym, readAlike, readingOf, saysNothing, splitName } from '../likeness.ts';
import type { Rule } from '../types.ts';

/** "remove" and "clear" are left out: a cart's line or a filter is easily put back. */
const DESTROYS = /^(?:delete|destroy|erase|purge|wipe)$/;
/** A name with one of these speaks of deleting without doing it. */
const HARMLESS = /^(?:undo|restore|cancel|preview|get|list|show|find|check|can|is|request|open|soft)$/;

export function destroyingWord({ name, annotations, form, late }: Tool): string | undefined {
  const words = splitName(name);
  const isDecided =
    'destructiveHint' in annotations || 'consequentialHint' in annotations || annotations['readOnlyHint'] === true;
  // A form can have no hints, and a tool that was found by listing may have lost its own.
  if (isDecided || form || late || words.some((word) => HARMLESS.test(word))) return undefined;
  return words.find((word) => DESTROYS.test(word));
}

/** Notes on what an agent has to go by when it picks a tool. */
export const CLARITY_RULES: Rule[] = [
  {
    id: 'description-vague',
    severity: 'info',
    basis: 'advice',
    title: 'The description says nothing',
    reason: 'It would fit any tool, so an agent has only the name to go by.',
    fix: 'Say what the tool acts on, what it gives back, and when to use it.',
    tool: (tool) =>
      saysNothing(tool) ? [{ text: `The description is ${quote(tool.description)}`, pointer: '/description' }] : [],
  },
  {
    id: 'tools-synonymous',
    severity: 'info',
    basis: 'advice',
    title: 'Two tools differ only by a synonym',
    reason: 'To an agent the two words mean the same, so it may pick either tool.',
    fix: 'Name and describe each tool by what sets it apart, or merge them.',
    likenesses: (tool) => [readingOf(tool).nearGist, readingOf(tool).nearName],
    pair(tool, other) {
      const where = readAlike(tool, other) ? undefined : differBySynonym(tool, other);
      if (where === 'name') return [{ text: `Another tool is named ${quote(other.name)}.` }];
      return where ? [describedAs(other)] : [];
    },
  },
  {
    id: 'delete-unmarked',
    severity: 'info',
    basis: 'advice',
    title: 'The name says delete, but no hint does',
    reason: 'An agent goes by the hints when it decides whether to ask the person first.',
    fix: 'Set consequentialHint: true, and destructiveHint: true for MCP clients. If it can be undone, set destructiveHint: false.',
    tool(tool) {
      const word = destroyingWord(tool);
      return word ? [{ text: `The name has ${quote(word)}, and neither hint is set.`, pointer: '/annotations' }] : [];
    },
  },
];
