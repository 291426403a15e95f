import type { Command } from '../../events/commands.ts';
import type { DocumentInfo, EventBody } from '../../events/events.ts';
import type { FinishedRequest } from '../calls/requests.ts';
import type { Model } from '../model/types.ts';
import type { CodeFiles } from '../sources/files.ts';

/** `load` replaces the document. `route` changes the URL within it. */
export type Arrival = 'load' | 'route';

/**
 * `forbidden`: the host cannot enter the page.
 * `outdated`: the extension was updated or turned off after DevTools opened.
 */
export type Reach = 'unknown' | 'reached' | 'forbidden' | 'outdated';

/** What a host tells its session. `doc` names one document, and is the same if that document connects again. */
export interface HostListener {
  opened(doc: string, frame: number, info: DocumentInfo): void;
  /** A batch of events as the hook sent it, which has not been checked. */
  received(doc: string, batch: unknown): void;
  closed(doc: string): void;
  /** `readBody` gives undefined if the browser did not keep the body. */
  requestFinished(request: FinishedRequest, readBody: () => Promise<string | undefined>): void;
  reached(reach: Reach): void;
  /** The page can no longer be used. Whatever is pending rejects with the cause. */
  ended(cause: Error): void;
}

/** Carries events and commands between one tab and its session. */
export interface Host {
  /** Without this, links lead to the scripts that ran. */
  readonly code?: CodeFiles;
  /** At least the requests that have not ended. A response that may not be cached does not end until it is read. */
  openRequests?(): Promise<FinishedRequest[]>;
  /** The `Origin-Trial` header of a document that loaded before the host came: a string, if it can still be had. */
  cachedTrialHeader?(document: Pick<DocumentInfo, 'origin' | 'shownAt'> & { id: string }): Promise<unknown>;
  connect(listener: HostListener): void;
  /** Returns false if the document has gone. */
  send(doc: string, command: Command): boolean;
  navigate(url: string, arrival: Arrival): void;
  /** Resolves once each new document of these origins will start with `expect-overrides`, before any page script. */
  expectOverrides?(origins: string[]): Promise<void>;
}

/** What a session gives its parts. */
export interface SessionAccess {
  readonly host: Host;
  model(): Model;
  /** Undefined if the host cannot tell, or the session has ended. */
  openRequests(): Promise<FinishedRequest[]> | undefined;
  /** Resolves once the hook has obeyed in these documents, or else in all, or they have gone. */
  tell(command: Command, docs?: string[]): Promise<unknown>;
  waitFor(ask: () => boolean, limit: number): Promise<unknown>;
  record(doc: string, event: EventBody): void;
  changed(): void;
}
