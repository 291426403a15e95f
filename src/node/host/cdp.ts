import { EventEmitter } from 'node:events';
import type { CDPEvents, CDPSession } from 'puppeteer-core';

/** A frame that is stuck in a loop or a dialog is not waited for any longer. */
export const ANSWER_LIMIT_MS = 5000;

/** A DevTools protocol session with one target. Puppeteer's and Playwright's both fit. */
export interface Cdp {
  send: CDPSession['send'];
  on<Name extends keyof CDPEvents>(name: Name, listener: (event: CDPEvents[Name]) => void): unknown;
}

type Listener = (given: never) => void;
/** A page or a browser, of either driver. */
export type Emitter = Record<'on' | 'off', (name: string, listener: Listener) => unknown>;

export function listenUntil(emitter: Emitter | null, name: string, hear: Listener, until: AbortSignal): void {
  emitter?.on(name, hear);
  until.addEventListener('abort', () => emitter?.off(name, hear));
}

interface Message {
  id?: number;
  result?: unknown;
  error?: { message: string };
  method?: string;
  params?: unknown;
}

/** A session whose messages travel inside its parent's. Playwright offers no other way to reach a paused frame. */
class ChildSession extends EventEmitter {
  readonly #post: (message: string) => Promise<unknown>;
  readonly #replies = new Map<number, (reply: Message) => void>();
  readonly life = new AbortController();
  #lastId = 0;

  constructor(parent: Cdp, sessionId: string) {
    super();
    this.#post = (message) => parent.send('Target.sendMessageToTarget', { sessionId, message });
  }

  send(method: string, params?: object): Promise<unknown> {
    const id = ++this.#lastId;
    return new Promise((resolve, reject) => {
      this.#replies.set(id, ({ result, error }) => (error ? reject(new Error(error.message)) : resolve(result)));
      this.#post(JSON.stringify({ id, method, params })).catch(reject);
    }).finally(() => this.#replies.delete(id));
  }

  receive(message: Message): void {
    if (message.method) this.emit(message.method, message.params);
    else this.#replies.get(message.id ?? 0)?.(message);
  }

  close(): void {
    this.life.abort();
    for (const reply of this.#replies.values()) reply({ error: { message: 'The frame has gone.' } });
  }
}

/**
 * Gives `prepare` the page's session, and then that of each frame in another process, which waits for it.
 * `prepare` sends its commands at once, and they are obeyed in order. `gone` aborts when the frame has.
 */
export async function inEveryTarget(
  cdp: Cdp,
  gone: AbortSignal,
  prepare: (cdp: Cdp, gone: AbortSignal) => Promise<unknown>,
): Promise<void> {
  const children = new Map<string, ChildSession>();
  const forget = (sessionId: string): void => {
    children.get(sessionId)?.close();
    children.delete(sessionId);
  };
  const preparing: Promise<unknown>[] = [];
  gone.addEventListener('abort', () => [...children.keys()].forEach(forget));
  cdp.on('Target.detachedFromTarget', ({ sessionId }) => forget(sessionId));
  cdp.on('Target.receivedMessageFromTarget', ({ sessionId, message }) => {
    children.get(sessionId)?.receive(JSON.parse(message) as Message);
  });
  cdp.on('Target.attachedToTarget', ({ sessionId, targetInfo, waitingForDebugger }) => {
    const child = new ChildSession(cdp, sessionId);
    children.set(sessionId, child);
    // A frame may go at any moment, and then there is nothing to prepare. A worker is only let go.
    const prepared = Promise.allSettled([
      targetInfo.type === 'iframe' && inEveryTarget(child as Cdp, child.life.signal, prepare),
      child.send('Runtime.runIfWaitingForDebugger'),
    ]);
    if (!waitingForDebugger && targetInfo.type === 'iframe') preparing.push(prepared);
  });
  await Promise.all([
    prepare(cdp, gone),
    cdp.send('Target.setAutoAttach', {
      autoAttach: true,
      waitForDebuggerOnStart: true,
      flatten: false,
      // A worker that waits for this session must be seen, to be let go.
      filter: [{ type: 'iframe' }, { type: 'worker' }, { type: 'worklet' }],
    }),
  ]);
  await Promise.all(preparing);
}
