import { childPointer, digText, isRecord, membersOf } from '../../../common/json.ts';
import { quote } from '../../../common/text.ts';
import { looksSecret } from '../../form/secrets.ts';
import { refTarget } from '../../schema/source.ts';
import { parameters, type SchemaNode } from '../schema-nodes.ts';
import type { RulesById } from '../types.ts';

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

export const PARAMETER_RULES: RulesById = {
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
