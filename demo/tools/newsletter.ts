import type { AgentSubmitEvent } from '../webmcp.ts';
import { say } from './results.ts';

/** The form's attributes in index.html make it a tool. One handler serves both people and agents. */
export function handleNewsletter(form: HTMLFormElement): void {
  form.addEventListener('submit', (event: AgentSubmitEvent) => {
    event.preventDefault();
    const { email, frequency } = Object.fromEntries(new FormData(form)) as Record<string, string>;
    const message = `Subscribed ${email} to the ${frequency} newsletter.`;
    form.querySelector('[role=status]')?.replaceChildren(message);
    if (event.agentInvoked) event.respondWith?.(Promise.resolve(say(message)));
  });
}
