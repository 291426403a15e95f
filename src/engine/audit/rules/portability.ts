import { childPointer } from '../../../common/json.ts';
import { quote } from '../../../common/text.ts';
import { type SchemaNode, schemaNodes } from '../schema-nodes.ts';
import type { Evidence, Rule } from '../types.ts';
import { soundSchema } from './schemas.ts';

const PORTABLE_NAME = /^[\w.-]{1,64}$/;
/** Keywords by which an array's items may be described somewhere other than `items`. */
const DESCRIBES_ITEMS = ['items', 'prefixItems', '$ref', 'allOf', 'anyOf', 'oneOf', 'const', 'enum'];
/** A condition, or a part of `allOf`, only adds to a schema that is written elsewhere. */
const IN_CONDITION = /(?<!\/properties)\/(allOf|if|then|else|not|dependentSchemas)(\/|$)/;

function* refusalsOf({ schema, root, pointer, property }: SchemaNode): Generator<Evidence> {
  const isArray = [schema['type']].flat().includes('array');
  if (isArray && !DESCRIBES_ITEMS.some((keyword) => keyword in schema) && !IN_CONDITION.test(pointer)) {
    yield {
      text: `${property === undefined ? 'An array' : `The array ${quote(property)}`} has no items, which VS Code refuses.`,
      pointer,
      fix: 'Say what the array holds with items. {} allows anything.',
    };
  }
  for (const keyword of schema === root ? ['anyOf', 'oneOf', 'allOf'] : []) {
    if (!(keyword in schema)) continue;
    yield {
      text: `The schema has ${keyword} at its top, which Anthropic’s API refuses.`,
      pointer: `${pointer}/${keyword}`,
      fix: 'List every parameter under properties and check the combination in execute, or move it into one parameter.',
    };
  }
  if (property === undefined || pointer !== childPointer('/inputSchema/properties', property)) return;
  if (PORTABLE_NAME.test(property)) return;
  yield {
    text: `${quote(property)} is a parameter name that Anthropic’s API refuses.`,
    pointer,
    fix: 'Name it with 1 to 64 ASCII letters, digits, "_", "." or "-".',
  };
}

export const PORTABILITY_RULES: Rule[] = [
  {
    id: 'schema-unportable',
    severity: 'warning',
    basis: 'advice',
    title: 'Some clients refuse this schema',
    reason: 'It is valid JSON Schema, but a client that refuses it may drop the tool, or fail every request.',
    fix: 'Change the part that the evidence points to.',
    tool: (tool) =>
      soundSchema(tool, 'inputSchema') === undefined
        ? []
        : schemaNodes(tool).flatMap((node) => (node.member === 'inputSchema' ? [...refusalsOf(node)] : [])),
  },
];
