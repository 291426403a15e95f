import * as v from 'valibot';
import { maskCredentials } from '../../../common/credentials.ts';
import { spellOutInJson } from '../../../common/escapes.ts';
import { canonical, isRecord, parseJson } from '../../../common/json.ts';
import { sortedBy } from '../../../common/maps.ts';
import { megabytes, messageOf } from '../../../common/text.ts';
import { BY_NAME } from '../schema-nodes.ts';

const BASELINE_FORMAT = 'webmcp-lens-baseline';
/** Raised when an older release would misread a file. */
const VERSION = 1;
const FILE_BYTES = 64 * 1024 * 1024;

const optionalText = v.optional(v.string());
/** The path of its frame, unless that is the top page. */
const frame = optionalText;

const tool = v.object({
  name: v.string(),
  frame,
  title: optionalText,
  description: optionalText,
  annotations: v.optional(v.custom<Record<string, unknown>>(isRecord)),
  inputSchema: v.optional(v.unknown()),
  outputSchema: v.optional(v.unknown()),
});

const resource = v.object({
  uri: v.string(),
  frame,
  name: optionalText,
  description: optionalText,
  mimeType: optionalText,
});

const page = v.object({
  /** Its address from the path on. A host is there only to tell two sites' pages apart. */
  page: v.string(),
  /** `page` is a route, such as /doctors/:id. */
  route: v.optional(v.literal(true)),
  tools: v.array(tool),
  resources: v.array(resource),
});

const file = v.object({ format: v.literal(BASELINE_FORMAT), version: v.literal(VERSION), pages: v.array(page) });

export type BaselineTool = v.InferOutput<typeof tool>;
export type BaselineResource = v.InferOutput<typeof resource>;
export type BaselinePage = v.InferOutput<typeof page>;

/** Keywords whose lists mean the same in any order, and those that hold data in place of a schema. */
const UNORDERED = new Set(['required', 'enum', 'type', 'anyOf', 'oneOf', 'allOf', 'examples']);
const DATA = new Set(['const', 'default', 'enum', 'examples']);

/** A schema with its keys sorted, and each list whose order means nothing. */
export function sortedSchema(schema: unknown, holds: 'keywords' | 'names' | 'data' = 'keywords'): unknown {
  if (Array.isArray(schema)) return schema.map((item) => sortedSchema(item, holds));
  if (!isRecord(schema)) return schema;
  const members = sortedBy(Object.entries(schema), ([key]) => key).map(([key, value]) => {
    if (holds !== 'keywords') return [key, sortedSchema(value, holds === 'names' ? 'keywords' : 'data')];
    const sorted = sortedSchema(value, DATA.has(key) ? 'data' : BY_NAME.has(key) ? 'names' : 'keywords');
    return [key, UNORDERED.has(key) && Array.isArray(sorted) ? sortedBy(sorted, canonical) : sorted];
  });
  return Object.fromEntries(members);
}

/** The same text for the same surface. Invisible characters are escaped, so that a reviewer sees them. */
export function writeBaseline(pages: readonly BaselinePage[]): string {
  const baseline = { format: BASELINE_FORMAT, version: VERSION, pages: sortedBy(pages, (each) => each.page) };
  return `${spellOutInJson(JSON.stringify(baseline, null, 2), /[\u007f-\u009f\p{Cf}\u2028\u2029]/gu)}\n`;
}

function whyUnreadable(text: string): string {
  if (text.trim() === '') return 'The file is empty.';
  if (/^<{7} /m.test(text))
    return 'It has the marks of a merge conflict. Resolve that, or delete the file and write it again.';
  try {
    JSON.parse(text);
    return 'It is nested too deeply.';
  } catch (error) {
    return `It is not JSON: ${messageOf(error)}`;
  }
}

/** Throws, with the cause, for anything but a baseline. */
export async function readBaseline(blob: Blob): Promise<BaselinePage[]> {
  if (blob.size > FILE_BYTES) throw new Error(`The file is over the limit of ${megabytes(FILE_BYTES)} for a baseline.`);
  const text = await blob.text();
  const value = parseJson(text);
  if (value === undefined) throw new Error(whyUnreadable(text));
  if (!isRecord(value) || value['format'] !== BASELINE_FORMAT) {
    throw new Error(`This is not a WebMCP Lens baseline. It does not have "format": "${BASELINE_FORMAT}".`);
  }
  if (typeof value['version'] === 'number' && value['version'] > VERSION) {
    throw new Error(
      `It is in format version ${value['version']}, from a newer WebMCP Lens. This one reads version ${VERSION}.`,
    );
  }
  const result = v.safeParse(file, value);
  if (result.success) return maskCredentials(result.output.pages);
  throw new Error(`The baseline is damaged: “${v.getDotPath(result.issues[0])}” is missing or wrong.`);
}
