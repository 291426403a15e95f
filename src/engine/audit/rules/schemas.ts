import { childPointer, isRecord, listOf } from '../../../common/json.ts';
import { getOrCreate, memoize } from '../../../common/maps.ts';
import { quote } from '../../../common/text.ts';
import type { Tool } from '../../model/types.ts';
import { checkValue, schemaProblems, type Validation } from '../../schema/validate.ts';
import { CHECKED_KEYWORDS } from '../limits.ts';
import { checkableSchema, type SchemaMember, type SchemaNode, schemaNodes } from '../schema-nodes.ts';
import type { Evidence, RulesById } from '../types.ts';

const CHECKED_EXAMPLES = 5;
const faultsBySchema = memoize<Tool, Map<SchemaMember, Evidence[]>>(() => new Map());

function faultsIn(tool: Tool, member: SchemaMember): Evidence[] {
  return getOrCreate(faultsBySchema(tool), member, () => {
    // A form's schema is the runtime's work, not the author's.
    const problems = tool.form ? [] : schemaProblems(checkableSchema(tool, member));
    return problems.map(({ pointer, message }) => ({ text: message, pointer: `/${member}${pointer}` }));
  });
}

/** A schema that values can fairly be held to. */
export function soundSchema(tool: Tool, member: SchemaMember): unknown {
  return tool.form || faultsIn(tool, member).length > 0 ? undefined : checkableSchema(tool, member);
}

function nodesWith(tool: Tool, keyword: string): SchemaNode[] {
  return tool.form ? [] : schemaNodes(tool).filter((node) => keyword in node.schema);
}

/** Validating is slow, so only the first of them are looked at. */
function checkedNodesWith(tool: Tool, keyword: string): SchemaNode[] {
  return nodesWith(tool, keyword).slice(0, CHECKED_KEYWORDS);
}

/** A value against a subschema. Nothing if the subschema is itself broken or cannot stand alone. */
function validateAlone(tool: Tool, node: SchemaNode, value: unknown): Validation | undefined {
  const { schema, root, member, pointer } = node;
  const json = JSON.stringify(schema);
  const refers = json.includes('"$ref"');
  const faults = faultsIn(tool, member).filter((fault) => refers || fault.pointer?.startsWith(`${pointer}/`));
  const { $schema, $defs, definitions } = root;
  const context = refers ? { $schema, $defs, definitions } : { $schema };
  const alone = JSON.stringify({ ...context, ...schema });
  if (faults.length > 0 || /"\$ref":"(?!#\/(\$defs|definitions)\/)/.test(alone)) return undefined;
  return checkValue(JSON.parse(alone), value);
}

function examplesOf({ schema }: SchemaNode): unknown[] {
  return listOf(schema['examples']).slice(0, CHECKED_EXAMPLES);
}

/** The defaults and examples on which a pattern ran out of time. */
export function uncheckedSamples(tool: Tool): Evidence[] {
  return checkedNodesWith(tool, 'pattern').flatMap((node) => {
    for (const sample of [node.schema['default'], ...examplesOf(node)]) {
      const text = validateAlone(tool, node, sample)?.unchecked[0]?.message;
      if (text) return [{ text, pointer: `${node.pointer}/pattern` }];
    }
    return [];
  });
}

/** Keywords by which a property may be declared somewhere other than `properties`. */
const DECLARES_ELSEWHERE = ['$ref', 'allOf', 'anyOf', 'oneOf', 'if', 'dependentSchemas', 'patternProperties'];

function unknownRequired({ schema, pointer, isPartial }: SchemaNode): Evidence[] {
  const { required, properties, additionalProperties } = schema;
  const isOpen = isRecord(additionalProperties) || DECLARES_ELSEWHERE.some((keyword) => keyword in schema);
  const isWhole = isRecord(properties) || (properties === undefined && schema['type'] === 'object');
  if (isPartial || isOpen || !isWhole || !Array.isArray(required)) return [];
  const names = Object.keys(properties ?? {});
  const bare = (name: string): string => name.toLowerCase().replace(/[_-]/g, '');
  const known = new Set(names);
  const byBareName = new Map(names.map((name) => [bare(name), name]));
  return required.flatMap((name: unknown, index) => {
    if (typeof name !== 'string' || known.has(name)) return [];
    const meant = byBareName.get(bare(name));
    const text = `${quote(name)} is required, but is not in properties.${meant ? ` Did you mean ${quote(meant)}?` : ''}`;
    return [{ text, pointer: childPointer(`${pointer}/required`, index) }];
  });
}

/** `sample` is at the path `at` within the node, and `lead` says what it is. */
function brokenSample(tool: Tool, node: SchemaNode, sample: unknown, at: string, lead: string): Evidence[] {
  const why = validateAlone(tool, node, sample)?.problems[0]?.message;
  return why ? [{ text: `${lead} ${why}`, pointer: `${node.pointer}/${at}` }] : [];
}

function brokenMembers(tool: Tool, node: SchemaNode): Evidence[] {
  const { enum: members, ...schema } = node.schema;
  const { $defs, definitions, ...items } = schema;
  const asList = { ...node, schema: { $defs, definitions, type: 'array', items } };
  // One validation clears a healthy enum of any length.
  if (!Array.isArray(members) || !validateAlone(tool, asList, members)?.problems.length) return [];
  return members
    .slice(0, CHECKED_KEYWORDS)
    .flatMap((member: unknown, index) =>
      brokenSample(tool, { ...node, schema }, member, `enum/${index}`, `${quote(member)} can never be sent.`),
    );
}

/** Anchors, classes, escapes and counts. A layout for people, such as "YYYY-MM-DD" or "+1 (555) 000", has none. */
const PATTERN_SYNTAX = /^\/?\^|[^\s\d]\$$|\\[dws]|\[\^?\w-\w|[\])]\{\d|[\].][*+]/;

const PORTABLE_NAME = /^[\w.-]{1,64}$/;
/** Keywords by which an array's items may be described somewhere other than `items`. */
const DESCRIBES_ITEMS = ['items', 'prefixItems', '$ref', 'allOf', 'anyOf', 'oneOf', 'const', 'enum'];
/** A condition, or a part of `allOf`, only adds to a schema that is written elsewhere. */
const IN_CONDITION = /(?<!\/properties)\/(allOf|if|then|else|not|dependentSchemas)(\/|$)/;

function* refusalsOf({ schema, root, pointer, property }: SchemaNode): Generator<Evidence> {
  const isArray = [schema['type']].flat().includes('array');
  if (isArray && !DESCRIBES_ITEMS.some((keyword) => keyword in schema) && !IN_CONDITION.test(pointer)) {
    const what = property === undefined ? 'An array' : `The array ${quote(property)}`;
    const fix = 'Say what the array holds with items. {} allows anything.';
    yield { text: `${what} has no items, which VS Code refuses.`, pointer, fix };
  }
  for (const keyword of ['anyOf', 'oneOf', 'allOf'].filter((each) => schema === root && each in schema)) {
    yield {
      text: `The schema has ${keyword} at its top, which Anthropic’s API refuses.`,
      pointer: `${pointer}/${keyword}`,
      fix: 'List every parameter under properties and check the combination in execute, or move it into one parameter.',
    };
  }
  if (property === undefined || pointer !== childPointer('/inputSchema/properties', property)) return;
  const fix = 'Name it with 1 to 64 ASCII letters, digits, "_", "." or "-".';
  if (!PORTABLE_NAME.test(property))
    yield { text: `${quote(property)} is a parameter name that Anthropic’s API refuses.`, pointer, fix };
}

export const SCHEMA_RULES: RulesById = {
  'schema-invalid': {
    severity: 'error',
    basis: 'specification',
    title: 'The schema is not valid JSON Schema',
    reason: 'Browsers register it unchecked, and an agent may then refuse the tool or misread its parameters.',
    fix: 'Correct the keyword that the evidence points to.',
    tool: (tool) => [...faultsIn(tool, 'inputSchema'), ...faultsIn(tool, 'outputSchema')],
  },
  'schema-not-object': {
    severity: 'error',
    basis: 'specification',
    title: 'The input schema is not for an object',
    reason: 'A tool is always called with an object of named arguments, so no call can fit this schema.',
    fix: 'Use type "object", and make this value one of its properties.',
    tool(tool) {
      const schema = soundSchema(tool, 'inputSchema');
      const type = isRecord(schema) ? schema['type'] : undefined;
      if (type === undefined || [type].flat().includes('object')) return [];
      return [{ text: `Its type is ${quote(type)}.`, pointer: '/inputSchema/type' }];
    },
  },
  'required-unknown': {
    severity: 'warning',
    title: 'A required name is not a property',
    reason: 'An agent must send it, and is told nothing about it. It is usually a misspelling or a leftover.',
    fix: 'Add it to properties, or correct the name in required.',
    tool: (tool) => nodesWith(tool, 'required').flatMap(unknownRequired),
  },
  'default-invalid': {
    severity: 'warning',
    title: 'A default breaks its own schema',
    reason: 'An agent that sends the default sends invalid input.',
    fix: 'Change the default, or widen the schema to allow it.',
    tool: (tool) =>
      checkedNodesWith(tool, 'default').flatMap((node) =>
        brokenSample(tool, node, node.schema['default'], 'default', `The default is ${quote(node.schema['default'])}.`),
      ),
  },
  'enum-invalid': {
    severity: 'warning',
    title: 'An enum member breaks its own schema',
    reason: 'An agent is offered a choice that the rest of the schema forbids.',
    fix: 'Remove the member, or change the type and limits beside it.',
    tool: (tool) => checkedNodesWith(tool, 'enum').flatMap((node) => brokenMembers(tool, node)),
  },
  'example-invalid': {
    severity: 'warning',
    title: 'An example breaks its own schema',
    reason: 'Agents copy examples, so either they send invalid input or the schema refuses good input.',
    fix: 'Correct whichever is wrong: the example, or the pattern and limits beside it.',
    tool: (tool) =>
      checkedNodesWith(tool, 'examples').flatMap((node) =>
        examplesOf(node).flatMap((example, index) =>
          brokenSample(tool, node, example, `examples/${index}`, `The example is ${quote(example)}.`),
        ),
      ),
  },
  'format-is-pattern': {
    severity: 'warning',
    title: 'A format holds a regular expression',
    reason: 'format takes a name, such as "email". Validators ignore one that they do not know, or refuse the schema.',
    fix: 'Move it to pattern.',
    tool: (tool) =>
      nodesWith(tool, 'format').flatMap(({ schema: { format }, pointer }) =>
        typeof format === 'string' && PATTERN_SYNTAX.test(format)
          ? [{ text: `The format is ${quote(format)}.`, pointer: `${pointer}/format` }]
          : [],
      ),
  },
  'schema-unportable': {
    severity: 'warning',
    title: 'Some clients refuse this schema',
    reason: 'It is valid JSON Schema, but a client that refuses it may drop the tool, or fail every request.',
    fix: 'Change the part that the evidence points to.',
    tool: (tool) =>
      soundSchema(tool, 'inputSchema') === undefined
        ? []
        : schemaNodes(tool).flatMap((node) => (node.member === 'inputSchema' ? [...refusalsOf(node)] : [])),
  },
};
