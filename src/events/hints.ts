/** The boolean annotations of a tool: WebMCP's four, then those that only MCP has. */
export const TOOL_HINTS = [
  'readOnlyHint',
  'untrustedContentHint',
  'consequentialHint',
  'debugging',
  'destructiveHint',
  'idempotentHint',
  'openWorldHint',
];
