import { type ComponentChild, render } from 'preact';
import { plantFaults } from './faults.ts';
import { registerResources } from './resources.ts';
import { loadRuntime } from './runtime.ts';
import { offerBadTools } from './tools/bad-tools.ts';
import { handleNewsletter } from './tools/newsletter.ts';
import { registerShopTools } from './tools/shop-tools.ts';
import { App, type AppProps } from './views/app.tsx';

const options = new URLSearchParams(location.search);
const unknownFaults = plantFaults(options.get('faults') ?? '');
const faultProblem = unknownFaults.length > 0 ? `There is no fault named ${unknownFaults.join(' or ')}.` : undefined;

function show(props: AppProps): void {
  render(<App problem={faultProblem} {...props} />, document.getElementById('shop') as HTMLElement);
}

async function openToAgents(): Promise<void> {
  const isMcpMode = options.get('mode') === 'mcp';
  const runtime = await loadRuntime(isMcpMode ? 'mcp-b' : options.get('runtime'));
  await registerShopTools(runtime.context);
  let agent: ComponentChild;
  if (isMcpMode) {
    const { startMcpMode } = await import('./mcp/mcp-mode.tsx');
    agent = startMcpMode(runtime.context);
  }
  registerResources(runtime.context);
  await offerBadTools(runtime.context);
  show({ runtime, agent });
  Object.assign(document.documentElement.dataset, { runtime: runtime.id, ready: '' });
}

// The shop works for people first, whatever becomes of WebMCP.
show({});
handleNewsletter(document.getElementById('newsletter') as HTMLFormElement);
openToAgents().catch((error: unknown) => show({ problem: error instanceof Error ? error.message : String(error) }));
