import type { Session } from '../../src/engine/session/session.ts';

const HANDOVER = 'webmcpLensSession';

/** The DevTools page and the panel share a process, so the panel reads the log in place. */
export function offerSession(panel: Window, session: Session): void {
  Reflect.set(panel, HANDOVER, session);
  panel.dispatchEvent(new Event(HANDOVER));
}

export async function receiveSession(): Promise<Session> {
  if (!(HANDOVER in window)) await new Promise((resolve) => addEventListener(HANDOVER, resolve, { once: true }));
  return Reflect.get(window, HANDOVER) as Session;
}
