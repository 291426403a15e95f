import { signal } from '@preact/signals';
import type { VNode } from 'preact';
import type { ModelContext } from '../webmcp.ts';
import { type Errand, HTTP_ERRANDS, TAB_ERRANDS } from './agent.ts';
import { type McpBContext, registerMcpContent } from './content.ts';

interface Outcome {
  errand?: string;
  state: 'idle' | 'running' | 'done' | 'error';
  text: string;
}

const outcome = signal<Outcome>({ state: 'idle', text: 'The reply appears here.' });

async function send({ id, run }: Errand): Promise<void> {
  const running: Outcome = { errand: id, state: 'running', text: 'Waiting for the reply…' };
  outcome.value = running;
  const settled = await run().then(
    (result) => ({ state: 'done', text: JSON.stringify(result, null, 2) }) as const,
    (error: unknown) => ({ state: 'error', text: String(error) }) as const,
  );
  if (outcome.value === running) outcome.value = { errand: id, ...settled };
}

function Buttons({ title, errands }: { title: string; errands: Errand[] }): VNode {
  return (
    <>
      <h3>{title}</h3>
      <div class="buttons" role="group" aria-label={title}>
        {errands.map((errand) => (
          <button class="quiet" key={errand.id} data-agent={errand.id} onClick={() => void send(errand)}>
            {errand.label}
          </button>
        ))}
      </div>
    </>
  );
}

function AgentPanel(): VNode {
  const { errand, state, text } = outcome.value;
  return (
    <section class="panel agent" aria-labelledby="agent-title">
      <h2 id="agent-title">An MCP client in this page</h2>
      <p class="muted">Press a button, and watch its messages under Protocol in the WebMCP tab of DevTools.</p>
      <Buttons title="Talk to this tab, over MCP-B’s transport" errands={TAB_ERRANDS} />
      <Buttons title="Get a shipping quote from the server, over HTTP" errands={HTTP_ERRANDS} />
      <pre
        role="status"
        aria-label="Reply"
        tabIndex={0}
        data-testid="agent-reply"
        data-errand={errand}
        data-state={state}
      >
        {text}
      </pre>
    </section>
  );
}

/** Needs @mcp-b/global's context. Returns the agent's controls. */
export function startMcpMode(context: ModelContext): VNode {
  registerMcpContent(context as ModelContext & McpBContext);
  return <AgentPanel />;
}
