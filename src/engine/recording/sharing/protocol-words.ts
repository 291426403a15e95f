// The fixed words of MCP, JSON Schema, HTTP and JavaScript. They say nothing of a person, so a shared file keeps them.
import '../../mcp/rules/responses.ts';
import { METHODS } from '../../mcp/rules/methods.ts';
import { MEMBER_NAMES } from '../../mcp/rules/shape.ts';
import { VERSIONS } from '../../mcp/versions.ts';

export function words(list: string): Set<string> {
  return new Set(list.split(/\s+/));
}

const BLOCK_TYPES = words('text image audio resource resource_link tool_use tool_result');
const MIME_TYPES = words(`application/json application/octet-stream text/plain text/html text/markdown text/csv
  text/event-stream image/png image/jpeg image/webp image/gif image/svg+xml audio/wav audio/mpeg`);

const WORDS = words(`2.0 user assistant complete input_required task public private accept decline cancel form url
  debug info notice warning error critical alert emergency ref/prompt ref/resource light dark forbidden optional
  required working completed failed cancelled none auto thisServer allServers
  mcp-check-ready mcp-server-ready mcp-server-stopped
  object array string number integer boolean null email uri uuid date time date-time password
  GET HEAD POST PUT PATCH DELETE OPTIONS
  Error TypeError RangeError SyntaxError ReferenceError URIError AggregateError AbortError TimeoutError UnknownError
  InvalidStateError NotAllowedError NotFoundError NetworkError SecurityError DataCloneError QuotaExceededError`);

/** Beside those of MCP's own shapes. */
const KEYS = words(`jsonrpc id method params result error errors code message data ok success status total
  readOnlyHint destructiveHint idempotentHint openWorldHint consequentialHint untrustedContentHint
  $schema $ref $defs definitions properties required items prefixItems additionalProperties anyOf oneOf allOf not enum const
  default examples format pattern minimum maximum exclusiveMinimum exclusiveMaximum minLength maxLength minItems maxItems
  uniqueItems writeOnly`);

/** The members of a message or a definition that hold the page's own values, whatever word they are. */
export const DATA_KEYS = words(`arguments structuredContent content contents data text message title description
  value values enum const default examples`);

/** The schemes, and the parts of a path that every site has. */
export const PATH_WORDS = words('http https about blank blob data file webpack state api mcp graphql v1 v2 {id}');

export function isProtocolWord(text: string): boolean {
  return WORDS.has(text) || MIME_TYPES.has(text) || METHODS.has(text) || VERSIONS.includes(text);
}

export function isProtocolKey(key: string): boolean {
  return KEYS.has(key) || MEMBER_NAMES.has(key);
}

/** Whether a member says how something went or what kind it is: a flag of the protocol, an HTTP status, a JSON-RPC code. */
export function isStatus(key: string, value: unknown, isProtocol: boolean): boolean {
  if (typeof value === 'boolean')
    return isProtocol ? isProtocolKey(key) : key === 'isError' || key === 'ok' || key === 'success';
  if (typeof value === 'string')
    return key === 'type' ? BLOCK_TYPES.has(value) : key === 'mimeType' && MIME_TYPES.has(value);
  if (typeof value !== 'number' || !Number.isInteger(value)) return false;
  return key === 'status' ? value >= 100 && value < 600 : key === 'code' && value >= -32_768 && value <= -32_000;
}
