import { isRecord, type JsonObject, parseJson } from '../../common/json.ts';
import { valueOf } from '../model/snapshots.ts';
import type { CallRow } from '../model/types.ts';

const ENVELOPE_KEY = /^(content|is_?error|structured_?content|_meta)$/i;
const BLOCK_TYPES = new Set<unknown>(['text', 'image', 'audio', 'resource', 'resource_link']);

/** Whether a result is meant as MCP's `{ content }`. An article or a page of a list may have a `content` of its own. */
export function isEnvelope(result: unknown): result is JsonObject {
  if (!isRecord(result) || !('content' in result)) return false;
  const keys = Object.keys(result);
  const own = keys.filter((key) => ENVELOPE_KEY.test(key));
  if (own.length > 1) return true;
  const blocks = [result['content']].flat().filter(isRecord);
  if (keys.length === 1) return blocks.some((block) => 'type' in block || 'text' in block);
  return blocks.some((block) => block['type'] === 'text') && blocks.every((block) => BLOCK_TYPES.has(block['type']))
    ? !('type' in result || 'id' in result)
    : false;
}

/** The texts of a result in MCP's `{ content: [{ type }] }` form. Undefined for any other value. */
export function contentTexts(result: unknown): string[] | undefined {
  const blocks: unknown = isRecord(result) ? result['content'] : undefined;
  if (!Array.isArray(blocks) || !blocks.every(isRecord) || !blocks.every((block) => 'type' in block)) return undefined;
  return blocks
    .map((block) => (isRecord(block['resource']) ? block['resource'] : block)['text'])
    .filter((text) => typeof text === 'string');
}

/** "Error: no such id" and "Error saving it", but not "Error rate is 3%". */
const REFUSAL =
  /^\W*(error(?! (?!\w+ing |while |when |in |on |occurred)[a-z])|invalid|failed|missing|cannot|could not|unable|unknown)\b/i;

/** WebMCP has no `isError`, so tools turn input down in words and shapes of their own. */
export function isRefusal(result: unknown): boolean {
  if (typeof result === 'string') return result.startsWith('{') ? isRefusal(parseJson(result)) : REFUSAL.test(result);
  if (!isRecord(result)) return false;
  const { error, errors, ok, success, status } = result;
  const hasErrors = Boolean(error) || (Array.isArray(errors) && errors.length > 0);
  return hasErrors || ok === false || success === false || status === 'error' || isRefusal(contentTexts(result)?.[0]);
}

/** A refusal is short, and a filter asks this of every call. */
const LONGEST_REFUSAL = 4000;

/** The call returned normally, with a result that reads as a refusal. */
export function wasRefused({ status, output }: CallRow): boolean {
  return status === 'ok' && (output?.json.length ?? 0) <= LONGEST_REFUSAL && isRefusal(valueOf(output));
}
