import { childPointer, digText, isRecord, membersOf } from '../../../common/json.ts';
import { quote } from '../../../common/text.ts';
import { TOOL_NAME } from '../../../events/limits.ts';
import { looksSecret } from '../../form/secrets.ts';
import type { Tool } from '../../model/types.ts';
import { refTarget } from '../../schema/source.ts';
import { hiddenCharacters } from '../hidden-characters.ts';
import { describedAs, readAlike, readingOf, saysNothing, splitName } from '../likeness.ts';
import { DESCRIPTION_BUDGET, NAME_BUDGET, overBudget, PARAMETER_BUDGET } from '../limits.ts';
import { parameters, type SchemaNode, schemaNodes } from '../schema-nodes.ts';
import type { Evidence, RulesById } from '../types.ts';

/** In each piece of prose that an agent reads. */
function invisibleIn(tool: Tool): Evidence[] {
  return [{ pointer: '', schema: tool }, ...schemaNodes(tool)].flatMap(({ pointer, schema }) =>
    ['title', 'description'].flatMap((member) => {
      const text = hiddenCharacters(digText(schema, member) ?? '');
      return text ? { text, pointer: `${pointer}/${member}` } : [];
    }),
  );
}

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

function hasWords(schema: unknown): boolean {
  return ['description', 'title'].some((member) => digText(schema, member)?.trim());
}

/** Generators put a description on the referent, on a branch of an optional value, or on each field of an object. */
function isDescribed({ schema, root }: SchemaNode): boolean {
  const referent = (ref: unknown): unknown => typeof ref === 'string' && refTarget(root, ref);
  const branches = [schema['anyOf'], schema['oneOf'], schema['allOf']].flat().filter(isRecord);
  const parts = [schema, ...branches].flatMap((part) => [part, part['items'], referent(part['$ref'])]);
  const fields = Object.values(membersOf(schema['properties']));
  return 'const' in schema || parts.some(hasWords) || (fields.length > 0 && fields.every(hasWords));
}

/** Its own name says little, as with a map's `pin`, and its fields are checked by theirs. */
function isContainer({ type }: SchemaNode['schema']): boolean {
  return type === 'array' || type === 'object';
}

export const DESCRIPTION_RULES: RulesById = {
  'name-invalid': {
    severity: 'error',
    basis: 'specification',
    title: 'The name is not allowed',
    reason: 'This runtime accepted it, but the browser’s own WebMCP rejects the registration.',
    fix: 'Use 1 to 128 ASCII letters, digits, "_", "." or "-".',
    tool: ({ name }) => (TOOL_NAME.test(name) ? [] : [{ text: `The name is ${quote(name)}.` }]),
  },
  'description-missing': {
    severity: 'error',
    basis: 'specification',
    title: 'The tool has no description',
    reason: 'The description is required, and is how an agent decides to use the tool.',
    fix: 'Say what the tool does and when to use it.',
    tool: ({ description, definition }) =>
      description.trim() || definition.size !== undefined
        ? []
        : [{ text: 'The description is missing or blank.', pointer: '/description' }],
  },
  'name-too-long': {
    severity: 'warning',
    title: 'A name is over budget',
    reason: `Chrome advises at most ${NAME_BUDGET} characters, to stay inside agents’ own limits.`,
    fix: 'Shorten the name, and move the detail into the description.',
    tool: (tool) => [
      ...overBudget('The tool’s name', tool.name.length, NAME_BUDGET),
      ...parameters(tool).flatMap(({ property: name, pointer }) =>
        overBudget(quote(name), name.length, NAME_BUDGET, pointer),
      ),
    ],
  },
  'description-too-long': {
    severity: 'warning',
    title: 'A description is over budget',
    reason: 'Every description takes up the agent’s context on every turn, and a long one may be cut.',
    fix: 'Keep what the agent needs to choose and call the tool. Let the schema state types and limits.',
    tool: (tool) => [
      ...overBudget('The tool’s description', tool.description.length, DESCRIPTION_BUDGET, '/description'),
      ...parameters(tool).flatMap(({ property, schema, pointer }) => {
        const { length } = digText(schema, 'description') ?? '';
        return overBudget(`The description of ${quote(property)}`, length, PARAMETER_BUDGET, `${pointer}/description`);
      }),
    ],
  },
  'description-similar': {
    severity: 'warning',
    title: 'Two descriptions say the same thing',
    reason: 'An agent cannot tell which of the tools to use.',
    fix: 'Say in each description what sets the tool apart, or merge the tools.',
    likenesses: (tool) => [readingOf(tool).gist],
    pair: (tool, other) => (tool.name !== other.name && readAlike(tool, other) ? [describedAs(other)] : []),
  },
  'invisible-characters': {
    severity: 'warning',
    title: 'A description holds invisible characters',
    reason: 'A model reads them and a reviewer does not, so they can carry hidden instructions.',
    fix: 'Remove them. If the text comes from users or a third party, find out how they got there.',
    tool: invisibleIn,
  },
  'description-vague': {
    severity: 'info',
    title: 'The description says nothing',
    reason: 'It would fit any tool, so an agent has only the name to go by.',
    fix: 'Say what the tool acts on, what it gives back, and when to use it.',
    tool: (tool) =>
      saysNothing(tool) ? [{ text: `The description is ${quote(tool.description)}`, pointer: '/description' }] : [],
  },
  'tools-synonymous': {
    severity: 'info',
    title: 'Two tools differ only by a synonym',
    reason: 'To an agent the two words mean the same, so it may pick either tool.',
    fix: 'Name and describe each tool by what sets it apart, or merge them.',
    likenesses: (tool) => [readingOf(tool).nearGist, readingOf(tool).nearName],
    pair(tool, other) {
      const [a, b] = [readingOf(tool), readingOf(other)];
      if (a.name === b.name || readAlike(tool, other)) return [];
      if (a.nearGist === b.nearGist && a.gist !== b.gist) return [describedAs(other)];
      return a.nearName === b.nearName ? [{ text: `Another tool is named ${quote(other.name)}.` }] : [];
    },
  },
  'delete-unmarked': {
    severity: 'info',
    title: 'The name says delete, but no hint does',
    reason: 'An agent goes by the hints when it decides whether to ask the person first.',
    fix: 'Set consequentialHint: true, and destructiveHint: true for MCP clients. If it can be undone, set destructiveHint: false.',
    tool(tool) {
      const word = destroyingWord(tool);
      return word ? [{ text: `The name has ${quote(word)}, and neither hint is set.`, pointer: '/annotations' }] : [];
    },
  },
  'parameter-undescribed': {
    severity: 'warning',
    title: 'A parameter has no description',
    reason: 'An agent has only the name to guess its meaning, units and format from.',
    fix: 'Give it a description of a sentence or less, with an example if the format matters.',
    tool: (tool) =>
      parameters(tool)
        .filter((node) => node.pointer === childPointer('/inputSchema/properties', node.property) && !isDescribed(node))
        .map(({ property, pointer }) => ({
          text: `${quote(property)} has no description.`,
          pointer,
          fix: tool.form ? 'Give the control a label, or a toolparamdescription attribute.' : undefined,
        })),
  },
  'parameter-secret': {
    severity: 'warning',
    title: 'A parameter asks for a secret',
    reason: 'Whatever an agent sends has passed through its model, and may stay in its logs.',
    fix: 'Use the session that the page already has, or let the person type the secret into the page.',
    tool: (tool) =>
      parameters(tool)
        .filter(({ property, schema }) => !isContainer(schema) && looksSecret(property, schema))
        .map(({ property, pointer }) => ({ text: `${quote(property)} looks like a secret.`, pointer })),
  },
  'control-unnamed': {
    severity: 'warning',
    title: 'A form control has no name',
    reason:
      'It is left out of the schema, so an agent cannot fill it in. If it is required, the call fails validation.',
    fix: 'Give the control a name attribute.',
    tool: ({ unnamed = [] }) => unnamed.map((tag) => ({ text: `${tag} has no name.` })),
  },
};
