// How a page's tools are listed. A model's API refuses a whole request for one name or schema that it does not take,
// so those are changed, and the tool's description says how.
import { createHash } from 'node:crypto';
import type { Tool as Listing } from '@modelcontextprotocol/server';
import { AjvJsonSchemaValidator } from '@modelcontextprotocol/server/validators/ajv';
import { canonical, digList, isRecord, type JsonObject, listOf, membersOf, pick } from '../../../common/json.ts';
import { memoize } from '../../../common/maps.ts';
import { clip, quote } from '../../../common/text.ts';
import { attempt } from '../../../common/within.ts';
import { subschemasOf } from '../../../engine/audit/schema-nodes.ts';
import { isError } from '../../../engine/mcp/faults.ts';
import { tool as toolShape } from '../../../engine/mcp/rules/content.ts';
import { checkShape } from '../../../engine/mcp/rules/shape.ts';
import { frameLabel } from '../../../engine/model/surface.ts';
import type { Tool } from '../../../engine/model/types.ts';
import { refTarget } from '../../../engine/schema/source.ts';
import { schemaProblems } from '../../../engine/schema/validate.ts';

/** Of the 64 characters that the APIs allow, this leaves 24 for a client's prefix, such as `mcp__shop__`. */
const NAME_LENGTH = 40;
const MARK_LENGTH = 4;
const UNIONS = ['anyOf', 'oneOf'];
/** What an API refuses at a schema's top. */
const COMBINATORS = [...UNIONS, 'allOf', '$ref', 'not', 'enum', 'const', 'if', 'then', 'else'];
const RULES_LENGTH = 1000;

export type Listed = { tool: Tool; listing: Listing };

/** A changed name ends in a mark that depends on the page's name alone, so that no other tool can take it over. */
function portableName(name: string): string {
  if (/^[\w-]+$/.test(name) && name.length <= NAME_LENGTH) return name;
  const mark = createHash('sha256').update(name).digest('hex').slice(0, MARK_LENGTH);
  return `${name.replace(/[^\w-]/g, '_').slice(0, NAME_LENGTH - MARK_LENGTH - 1)}_${mark}`;
}

interface Parameters {
  properties: Map<string, unknown[]>;
  required: unknown[];
}

/** The members that a schema or any of its branches has, and those that every branch requires. */
function parametersOf(schema: unknown, root: JsonObject, known = new Map<unknown, Parameters>()): Parameters {
  const found = known.get(schema) ?? { properties: new Map<string, unknown[]>(), required: [] };
  if (known.has(schema) || !isRecord(schema)) return found;
  known.set(schema, found);
  const read = (part: unknown): Parameters => parametersOf(part, root, known);
  const parts = [...listOf(schema.allOf), typeof schema.$ref === 'string' && refTarget(root, schema.$ref)].map(read);
  const unions = [...UNIONS.map((key) => listOf(schema[key])), [schema.then, schema.else]].map((all) => all.map(read));
  // A branch can only narrow what the schema itself says of a member.
  const own = new Map(Object.entries(membersOf(schema.properties)).map(([key, one]) => [key, [one]]));
  for (const [key, choices] of [...parts, ...unions.flat()].flatMap(({ properties }) => [...properties])) {
    const all = new Map([...(found.properties.get(key) ?? []), ...choices].map((one) => [canonical(one), one]));
    found.properties.set(key, [...all.values()]);
  }
  found.properties = new Map([...own, ...found.properties, ...own]);
  const shared = unions.flatMap(
    (all) => all[0]?.required.filter((key) => all.every((one) => one.required.includes(key))) ?? [],
  );
  found.required = [...new Set([...listOf(schema.required), ...parts.flatMap(({ required }) => required), ...shared])];
  return found;
}

/** One plain object schema that takes all that `root` takes. */
function flattened(root: JsonObject): JsonObject {
  const { properties, required } = parametersOf(root, root);
  const members = [...properties].map(([key, all]): [string, unknown] => [
    key,
    all.length > 1 ? { anyOf: all } : all[0],
  ]);
  const kept = Object.keys(root).filter((key) => !COMBINATORS.includes(key) && key !== 'unevaluatedProperties');
  const merged = { ...pick(root, ...kept), type: 'object', properties: Object.fromEntries(members), required };
  // A reference may lead into a branch, which then needs a new place.
  const $defs = { ...membersOf(root.$defs), top: pick(root, ...COMBINATORS) };
  const intoBranch = /(?<="\$ref":"#\/)(?=(?:anyOf|oneOf|allOf)\/)/g;
  if (JSON.stringify(merged).search(intoBranch) < 0) return merged;
  return JSON.parse(JSON.stringify({ ...merged, $defs }).replace(intoBranch, '$$defs/top/')) as JsonObject;
}

/** What flattening loses, in words. */
function rulesOf(root: JsonObject): string {
  const describe = (branch: unknown): string => {
    const { properties, required } = parametersOf(branch, root);
    const members = [...new Set([...required, ...properties.keys()])].map((key) => {
      const [schema] = properties.get(String(key)) ?? [];
      const [only, other] = isRecord(schema) && 'const' in schema ? [schema.const] : digList(schema, 'enum');
      const value = only !== undefined && other === undefined ? `: ${quote(only)}` : '';
      return `${String(key)}${required.includes(key) ? '' : '?'}${value}`;
    });
    return `{${members.join(', ')}}`;
  };
  const top = { ...membersOf(typeof root.$ref === 'string' && refTarget(root, root.$ref)), ...root };
  const rules = COMBINATORS.filter((key) => key in top && key !== '$ref').map((key) =>
    UNIONS.includes(key)
      ? `Give ${listOf(top[key]).map(describe).join(' or ')}.`
      : `It also has ${key}: ${JSON.stringify(top[key])}.`,
  );
  return clip(rules.join(' '), RULES_LENGTH);
}

/** Moves into descriptions what a client would choke on: a pattern that it cannot compile, and a result's formats. */
function softened(given: JsonObject, isOutput: boolean): JsonObject {
  const root = structuredClone(given);
  for (const schema of subschemasOf(root)) {
    const { pattern, format } = schema;
    const isBroken = typeof pattern === 'string' && !attempt(() => new RegExp(pattern, 'u'));
    const notes = [isBroken && `Pattern: ${pattern}`, isOutput && typeof format === 'string' && `Format: ${format}`];
    if (isBroken) delete schema.pattern;
    if (isOutput) delete schema.format;
    if (notes.some(Boolean)) schema.description = [schema.description, ...notes].filter(Boolean).join(' ');
  }
  // A client keeps compiled schemas by their ids, which two tools may share.
  if (isOutput) delete root.$id;
  return root;
}

function fits(part: JsonObject): boolean {
  return !checkShape(toolShape, 'tool', { name: '', inputSchema: { type: 'object' }, ...part }).some(isError);
}

function inputSchemaOf({ inputSchema }: Tool, changes: string[]): JsonObject {
  const given = { type: 'object', ...(isRecord(inputSchema) && inputSchema) };
  const isCombined = COMBINATORS.some((key) => key in given);
  if (isCombined) changes.push(`The branches of its input schema are merged here. ${rulesOf(given)}`.trim());
  const whole = isCombined ? flattened(given) : given;
  const listed = softened(whole, false);
  if (canonical(listed) !== canonical(whole)) changes.push('A pattern of its input is given in words.');
  if (fits({ inputSchema: listed })) return listed;
  changes.push(`MCP does not allow its input schema, which is ${quote(inputSchema, RULES_LENGTH)}.`);
  return { type: 'object' };
}

function outputSchemaOf({ outputSchema }: Tool, changes: string[]): JsonObject | undefined {
  if (outputSchema === undefined) return undefined;
  const given = membersOf(outputSchema);
  const listed = softened(given, true);
  const isChanged = canonical(listed) !== canonical(given);
  // Without its patterns and formats, a value may fit two branches of which it fitted one, or a branch under `not`.
  const isExclusive = subschemasOf(listed).some((schema) => ['oneOf', 'not', 'if'].some((key) => key in schema));
  const isUsable =
    !COMBINATORS.some((key) => key in listed) &&
    !(isChanged && isExclusive) &&
    fits({ outputSchema: listed }) &&
    schemaProblems(listed).length === 0 &&
    attempt(() => new AjvJsonSchemaValidator().getValidator(listed));
  if (!isUsable) changes.push('Its output schema is left out, since clients do not take it.');
  else if (isChanged) changes.push('The formats and patterns of its result may be given in words.');
  return isUsable ? listed : undefined;
}

function annotationsOf({ annotations, safety }: Tool): JsonObject {
  const hints = Object.fromEntries(
    Object.entries(annotations).filter(([hint, value]) => fits({ annotations: { [hint]: value } })),
  );
  if (safety === 'read' || hints.readOnlyHint) hints.readOnlyHint = safety === 'read';
  // MCP has no consequentialHint, and this is how its clients know to ask first.
  if (safety === 'destructive') hints.destructiveHint ??= true;
  return hints;
}

const partsOf = memoize((tool: Tool) => {
  const changes: string[] = [];
  const [inputSchema, outputSchema] = [inputSchemaOf(tool, changes), outputSchemaOf(tool, changes)];
  return { changes, title: tool.title, inputSchema, outputSchema, annotations: annotationsOf(tool) };
});

/** By its listed name. Where frames share a name, the first keeps it, and the others get a number. */
export const listingsOf = memoize((tools: Tool[]): Map<string, Listed> => {
  const kept = new Set(tools.map(({ name }) => name));
  const listed = new Map<string, Listed>();
  for (const [index, tool] of tools.entries()) {
    let name = portableName(tool.name);
    for (let number = 2; listed.has(name) || (name !== tool.name && kept.has(name)); number++)
      name = portableName(`${tool.name}_${number}`);
    const { changes, ...parts } = partsOf(tool);
    const naming =
      tool.name === tools[index - 1]?.name
        ? `In the frame ${frameLabel(tool.document)}.`
        : `The page names it ${tool.name}.`;
    const notes = [...(name === tool.name ? [] : [naming]), ...changes].join(' ');
    const description = notes ? `${tool.description ?? ''} (${notes})`.trim() : tool.description;
    listed.set(name, { tool, listing: { name, description, ...parts } as Listing });
  }
  return listed;
});
