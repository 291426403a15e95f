import type { VNode } from 'preact';
import type { Runtime } from '../runtime.ts';

export function RuntimeBar({ runtime, isMcpMode }: { runtime?: Runtime; isMcpMode: boolean }): VNode {
  return (
    <div class="runtime-bar">
      <p>
        {runtime ? 'Running on ' : 'WebMCP is not running'}
        <strong data-testid="runtime">{runtime?.label}</strong>
      </p>
      <nav aria-label="Runtime">
        <a href="?">Default</a>
        <a href="?runtime=mcp-b">MCP-B</a>
        <a href="?runtime=w3c">W3C</a>
        <a href="?mode=mcp" aria-current={isMcpMode ? 'page' : undefined}>
          MCP mode
        </a>
      </nav>
      {runtime?.note && <p class="note">{runtime.note}</p>}
    </div>
  );
}
