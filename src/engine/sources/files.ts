import type { Jobs } from './jobs.ts';

/** What a host supplies of a page's code. Any of these may fail, and then links lead to the scripts that ran. */
export interface CodeFiles {
  /** The addresses of the scripts that a document has run. They may include other frames'. */
  listScripts(doc: string): Promise<string[]>;
  /** The text that the browser holds for one of those. Nothing is fetched: a page can put any address in an event. */
  readScript(doc: string, url: string): Promise<string | undefined>;
  /** The map that its response names in a `SourceMap` header. With `mayAsk`, the host may ask the server again. */
  mapHeaderOf?(doc: string, url: string, mayAsk: boolean): Promise<string | undefined>;
  /** The body of a map that one of those names. */
  fetchMap(doc: string, url: string, withCookies: boolean): Promise<AsyncIterable<Uint8Array> | undefined>;
  /** Tells of each script that the tab runs from now on. Without it, links do not follow a hot update. */
  watchScripts?(listener: (url: string) => void): void;
  /** By default a job runs on the session's own thread. */
  jobs?: Jobs;
}
