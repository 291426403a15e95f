// The part of WebMCP that the shop uses. Each polyfill ships its own types, and they disagree.

export interface ToolResult {
  content: { type: 'text'; text: string }[];
  structuredContent?: object;
  isError?: boolean;
}

export interface Tool {
  name: string;
  title?: string;
  description: string;
  inputSchema: object;
  annotations?: { readOnlyHint?: boolean; destructiveHint?: boolean; consequentialHint?: boolean };
  execute: (input: unknown) => ToolResult | Promise<ToolResult>;
}

export interface ModelContext extends EventTarget {
  /** Aborting the signal removes the tool. */
  registerTool(tool: Tool, options?: { signal: AbortSignal }): Promise<void> | undefined;
}

export interface AgentSubmitEvent extends SubmitEvent {
  agentInvoked?: boolean;
  respondWith?(result: Promise<ToolResult>): void;
}
