import { childPointer, isRecord, type JsonObject } from '../../common/json.ts';
import { memoize } from '../../common/maps.ts';
import type { Tool } from '../model/types.ts';
import { isTooLarge } from './limits.ts';

export type SchemaMember = 'inputSchema' | 'outputSchema';

export interface SchemaNode {
  schema: JsonObject;
  root: JsonObject;
  member: SchemaMember;
  /** From the top of the tool's definition. */
  pointer: string;
  /** The property that it describes, if it is directly under `properties`. */
  property?: string;
  /** It is, or is inside, a branch or condition, which adds to a schema written elsewhere. */
  isPartial: boolean;
}

/** Keywords that hold a schema for each name. */
export const BY_NAME = new Set(['properties', 'patternProperties', '$defs', 'definitions', 'dependentSchemas']);
const CHILDREN = new Set(['items', 'prefixItems', 'additionalItems', 'additionalProperties', 'contains']);
const BRANCHES = new Set(['allOf', 'anyOf', 'oneOf', 'if', 'then', 'else', 'not', 'dependentSchemas']);
/** The methods by which a Zod or Standard Schema object shows in a copy of it. */
const LIBRARY_METHOD = /\/(parse|safeParse|~standard\/validate)$/;

/** A tool's schema, unless it is too large or is a library's object, which the runtime converts out of our sight. */
export function checkableSchema(tool: Tool, member: SchemaMember): unknown {
  const isLibraryObject = tool.definition.marks?.some(
    ({ path }) => path.startsWith(`/${member}/`) && LIBRARY_METHOD.test(path),
  );
  return isLibraryObject || isTooLarge(tool.definition) ? undefined : tool[member];
}

function* descend(node: SchemaNode): Generator<SchemaNode> {
  yield node;
  for (const [keyword, value] of Object.entries(node.schema)) {
    if (!BY_NAME.has(keyword) && !CHILDREN.has(keyword) && !BRANCHES.has(keyword)) continue;
    const at = childPointer(node.pointer, keyword);
    const isMany = Array.isArray(value) || (BY_NAME.has(keyword) && isRecord(value));
    const children: [string | undefined, unknown][] = isMany ? Object.entries(value) : [[undefined, value]];
    for (const [key, schema] of children) {
      if (!isRecord(schema)) continue;
      yield* descend({
        ...node,
        schema,
        pointer: key === undefined ? at : childPointer(at, key),
        property: keyword === 'properties' ? key : undefined,
        isPartial: node.isPartial || BRANCHES.has(keyword),
      });
    }
  }
}

/** A schema and every schema inside it. */
export function subschemasOf(root: JsonObject): JsonObject[] {
  const nodes = descend({ schema: root, root, member: 'inputSchema', pointer: '', isPartial: false });
  return [...nodes].map(({ schema }) => schema);
}

/** Every subschema of a tool's input and output schemas, as written: references are not followed. */
export const schemaNodes = memoize((tool: Tool): SchemaNode[] =>
  (['inputSchema', 'outputSchema'] as const).flatMap((member) => {
    const root = checkableSchema(tool, member);
    return isRecord(root) ? [...descend({ schema: root, root, member, pointer: `/${member}`, isPartial: false })] : [];
  }),
);

/** The input's named properties, at any depth. A browser may list a form's nameless control as "", which has its own rule. */
export function parameters(tool: Tool): Required<SchemaNode>[] {
  const named = schemaNodes(tool).filter((node): node is Required<SchemaNode> => node.property !== undefined);
  return named.filter(({ member, property }) => member === 'inputSchema' && !(tool.form && property === ''));
}
