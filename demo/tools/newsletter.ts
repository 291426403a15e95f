import type { AgentSubmitEvent } from '../webmcp.ts';
import { say } from './results.ts';

/** The form's attributes in index.html make it a tool. One handler serves both people and agents. */
export function handleNewsletter(form: HTMLFormElement): void {
  const onSubmit = (event: AgentSubmitEvent): void => {
    if (event.target !== form) return;
    event.preventDefault();
    const { email, frequency } = Object.fromEntries(new FormData(form)) as Record<string, string>;
    const message = `Subscribed ${email} to the ${frequency} newsletter.`;
    form.querySelector('[role=status]')?.replaceChildren(message);
    if (event.agentInvoked) event.respondWith?.(Promise.resolve(say(message)));
  };
  // On a real click MCP-B 5.1 settles the call at the document, before a listener on the form could respond.
  window.addEventListener('submit', onSubmit, { capture: true });
}
