import * as v from 'valibot';
import browser, { type Runtime, type Tabs } from 'webextension-polyfill';
import { readBatch } from '../../src/events/batches.ts';
import type { ExtensionMessage } from '../../src/events/channel.ts';
import type { CaptureOptions, Command } from '../../src/events/commands.ts';
import { type DocumentInfo, documentInfo, type EventBody } from '../../src/events/events.ts';

interface Owner {
  record(doc: string, events: EventBody[]): void;
  captureOptions(): CaptureOptions;
}

/** One port to each document of the inspected tab. */
export class Connections {
  readonly #ports = new Map<string, { port: Runtime.Port; shownAt: number }>();
  /** By document: the number of the last event received, from which a reconnection resumes. */
  readonly #received = new Map<string, number>();
  readonly #tabId = browser.devtools.inspectedWindow.tabId;
  readonly #owner: Owner;

  constructor(owner: Owner) {
    this.#owner = owner;
    browser.runtime.onMessage.addListener((message: unknown, sender: Runtime.MessageSender): undefined => {
      this.#hear(message as ExtensionMessage, sender);
    });
  }

  /** Returns false if the document has gone. */
  send(doc: string, command: Command): boolean {
    const connection = this.#ports.get(doc);
    try {
      connection?.port.postMessage(command);
      return connection !== undefined;
    } catch {
      this.#close(doc);
      return false;
    }
  }

  broadcast(command: Command): void {
    for (const doc of this.#ports.keys()) this.send(doc, command);
  }

  #hear(message: ExtensionMessage, sender: Runtime.MessageSender & { documentId?: string }): void {
    const { documentId: doc, frameId: frame = 0 } = sender;
    if (sender.tab?.id !== this.#tabId || !doc || !('info' in message) || !v.is(documentInfo, message.info)) return;
    if (message.type === 'hello') return this.#connect(doc, frame, message.info);
    if (this.#received.has(doc)) return;
    if (!this.#ports.has(doc)) this.#open(doc, frame, message.info);
    for (const batch of message.batches) this.#receive(doc, batch);
    this.#close(doc);
  }

  #connect(doc: string, frame: number, info: DocumentInfo): void {
    if (this.#ports.get(doc)?.shownAt === info.shownAt) return;
    if (this.#ports.has(doc)) this.#close(doc);
    const port = browser.tabs.connect(this.#tabId, { documentId: doc } as Tabs.ConnectConnectInfoType);
    this.#ports.set(doc, { port, shownAt: info.shownAt });
    this.#open(doc, frame, info);
    port.onMessage.addListener((batch) => this.#receive(doc, batch));
    port.onDisconnect.addListener(() => {
      // Reading the error marks it as handled. A document that has gone is no fault.
      Reflect.get(browser.runtime, 'lastError');
      if (this.#ports.get(doc)?.port === port) this.#close(doc);
    });
    this.send(doc, { type: 'attach', since: this.#received.get(doc) ?? 0, options: this.#owner.captureOptions() });
  }

  #open(doc: string, frame: number, info: DocumentInfo): void {
    this.#owner.record(doc, [{ type: 'document-opened', time: Date.now(), ...info, frame }]);
  }

  #receive(doc: string, message: unknown): void {
    const { last, events } = readBatch(message, Date.now());
    if (last !== undefined) this.#received.set(doc, last);
    this.#owner.record(doc, events);
  }

  #close(doc: string): void {
    this.#ports.delete(doc);
    this.#owner.record(doc, [{ type: 'document-closed', time: Date.now() }]);
  }
}
