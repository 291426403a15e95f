import type { ToolResult } from '../webmcp.ts';

export function say(text: string): ToolResult {
  return { content: [{ type: 'text', text }] };
}

export function answer(data: object): ToolResult {
  return { ...say(JSON.stringify(data)), structuredContent: data };
}

/** A failure is returned, not thrown: the browser hides a thrown error's message from the agent. */
export function refuse(reason: string): ToolResult {
  return { ...say(reason), isError: true };
}
