import type { ModelContext } from './webmcp.ts';

export interface Runtime {
  id: 'native' | 'mcp-b' | 'w3c';
  label: string;
  /** What a visitor might not expect. */
  note?: string;
  context: ModelContext;
}

function currentContext(): ModelContext | undefined {
  return Reflect.get(document, 'modelContext') as ModelContext | undefined;
}

async function install(wanted: string | null): Promise<Omit<Runtime, 'context'>> {
  const hasNative = currentContext() !== undefined;
  if (wanted === 'mcp-b' || (!hasNative && wanted !== 'w3c')) {
    // By default MCP-B takes messages from any origin.
    const ownOrigin = { allowedOrigins: [location.origin] };
    window.__webModelContextOptions = { transport: { tabServer: ownOrigin, iframeServer: ownOrigin } };
    await import('@mcp-b/global');
    return { id: 'mcp-b', label: hasNative ? '@mcp-b/global over native WebMCP' : '@mcp-b/global' };
  }
  if (hasNative) {
    const note =
      wanted === 'w3c' ? 'The W3C polyfill installs only in a browser with no WebMCP of its own.' : undefined;
    return { id: 'native', label: 'native WebMCP', note };
  }
  const { installWebMCP } = await import('@w3c/webmcp-polyfill');
  // This polyfill has no form tools, so the form does not claim to be one.
  document.getElementById('newsletter')?.removeAttribute('toolname');
  installWebMCP();
  return {
    id: 'w3c',
    label: '@w3c/webmcp-polyfill',
    note: 'It has no form tools, so newsletter.subscribe is not listed.',
  };
}

/** The browser's own WebMCP if it has one and no polyfill is asked for. A polyfill is fetched only when it is used. */
export async function loadRuntime(wanted: string | null): Promise<Runtime> {
  if (wanted !== null && wanted !== 'mcp-b' && wanted !== 'w3c') {
    throw new Error(`There is no runtime "${wanted}". Use ?runtime=mcp-b or ?runtime=w3c, or leave it out.`);
  }
  const runtime = await install(wanted);
  const context = currentContext();
  if (!context) throw new Error('WebMCP needs a secure origin. Open the shop over HTTPS or on localhost.');
  return { ...runtime, context };
}
