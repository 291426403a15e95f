// What is sent to a client, kept to what clients and model APIs take.
import { type CallToolResult, ProtocolError, ProtocolErrorCode } from '@modelcontextprotocol/server';
import { clip, megabytes } from '../../../common/text.ts';

/** A client closes the connection for good on a message of over 10 MiB. This leaves room for the envelope and notes. */
const MESSAGE_BYTES = 9.5 * 1024 * 1024;
/** The characters that are kept of a text that does not fit. */
const CUT_LENGTH = 8000;

export function answer(text: string): CallToolResult {
  return { content: [{ type: 'text', text }] };
}

export function failure(text: string): CallToolResult {
  return { ...answer(text), isError: true };
}

export function invalid(problem: string): ProtocolError {
  return new ProtocolError(ProtocolErrorCode.InvalidParams, problem);
}

/** Our own words, in a block apart from the page's. */
export function withNotes(result: CallToolResult, notes: (string | false | undefined)[]): CallToolResult {
  const text = notes.filter(Boolean).join('\n');
  return text ? { ...result, content: [...result.content, { type: 'text', text: `[WebMCP Lens] ${text}` }] } : result;
}

function bytesOf(value: unknown): number {
  return Buffer.byteLength(JSON.stringify(value));
}

/** A model's API refuses half an emoji, so it becomes U+FFFD. */
export function wellFormed<Value>(value: Value): Value {
  const json = JSON.stringify(value);
  const mend = (_key: string, item: unknown): unknown => (typeof item === 'string' ? item.toWellFormed() : item);
  return /\\ud[89a-f]/.test(json) ? (JSON.parse(json, mend) as Value) : value;
}

/** Says why a value cannot be sent, if it cannot. */
export function sizeProblem(value: unknown): string | undefined {
  const bytes = bytesOf(value);
  return bytes > MESSAGE_BYTES ? `It takes ${megabytes(bytes)}, and clients take no message of over 10 MB.` : undefined;
}

/** `needsStructured`: the tool has an outputSchema, so only an error may go without structuredContent. */
export function fitted(result: CallToolResult, needsStructured: boolean): CallToolResult {
  const problem = sizeProblem(result);
  if (!problem) return result;
  const { content, structuredContent, isError } = result;
  const keepsStructured = structuredContent !== undefined && bytesOf(structuredContent) < MESSAGE_BYTES;
  const room = MESSAGE_BYTES - (keepsStructured ? bytesOf(structuredContent) : 0);
  const whole = content.flatMap((block) => (block.type === 'text' ? block.text : [])).join('\n');
  const text = bytesOf(whole) < room ? whole : clip(whole, CUT_LENGTH);
  const kept = keepsStructured ? 'Its structuredContent is whole, and of the rest only' : 'Of its content, only';
  const cut = { ...answer(text), isError: isError === true || (needsStructured && !keepsStructured) };
  return withNotes(keepsStructured ? { ...cut, structuredContent } : cut, [
    `The tool ran, and its result was cut. ${problem} ${kept} ${text === whole ? '' : 'the start of '}its text is here.`,
  ]);
}

/** The items from `cursor` on that fit in one message. */
export function paginate<Item>(all: Item[], cursor = '0'): { items: Item[]; nextCursor?: string } {
  if (!/^\d+$/.test(cursor)) throw invalid('The cursor is not valid.');
  const rest = all.slice(Number(cursor));
  let bytes = 0;
  const items = rest.filter((item, index) => (bytes += bytesOf(item) + 1) <= MESSAGE_BYTES || index === 0);
  const nextCursor = items.length < rest.length ? `${Number(cursor) + items.length}` : undefined;
  return { items: wellFormed(items), nextCursor };
}
