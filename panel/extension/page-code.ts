import { type HarEntry, headerValue } from '../../src/engine/mcp/over-http.ts';
import type { CodeFiles } from '../../src/engine/sources/files.ts';
import type { Jobs } from '../../src/engine/sources/jobs.ts';
import { MAP_BYTES } from '../../src/engine/sources/limits.ts';
import { type Content, inspectedWindow, network, type PageFile, readContent } from './chrome-devtools.ts';

/** DevTools may hear of a script a little after the script's own events have reached us. */
const LISTING_WAIT_MS = 4000;
const KEPT_RESPONSES = 10_000;

/** DevTools lists `webpack-internal:///./src/a.ts`, a module that runs in `eval`, without its dot. */
export function listedUrl(url: string): string {
  return URL.parse(url)?.href ?? url;
}

export function pageFiles(): Promise<PageFile[]> {
  return new Promise((resolve) => inspectedWindow.getResources(resolve));
}

/** Resolves once DevTools has a new file at this address, or it is plain that none is coming. */
export function fileAdded(url: string): Promise<PageFile | undefined> {
  const { onResourceAdded } = inspectedWindow;
  return new Promise((resolve) => {
    const end = (file?: PageFile): void => {
      onResourceAdded.removeListener(hear);
      resolve(file);
    };
    const hear = (file: PageFile): void => {
      if (listedUrl(file.url) === listedUrl(url)) end(file);
    };
    onResourceAdded.addListener(hear);
    setTimeout(end, LISTING_WAIT_MS);
  });
}

/** The page's scripts as DevTools holds them, and a worker for whatever would stall the panel. */
export class DevToolsCode implements CodeFiles {
  readonly jobs: Jobs = {
    decodeMap: (...args) => this.#inWorker('decodeMap', args),
    findLiterals: (...args) => this.#inWorker('findLiterals', args),
  };
  /**
   * Vite serves a module at the address of its own source, and DevTools shows an extension only one file for an address.
   * After a reload that is the source, and then the script that ran is known only from the network.
   */
  readonly #responses = new Map<string, Content & HarEntry>();
  /** The last listing, which is long on a dev server, and serves for as long as it has what is asked for. */
  #files = new Map<string, PageFile>();
  #worker: Worker | undefined;

  constructor() {
    network.onRequestFinished.addListener((entry) => {
      if (entry._resourceType !== 'script') return;
      const [oldest = ''] = this.#responses.keys();
      if (this.#responses.size >= KEPT_RESPONSES) this.#responses.delete(oldest);
      this.#responses.set(entry.request.url, entry);
    });
    inspectedWindow.onResourceAdded.addListener(({ url }) => this.#files.delete(listedUrl(url)));
  }

  async listScripts(): Promise<string[]> {
    await this.#list();
    const isScript = ({ type, url }: PageFile): boolean =>
      type === 'script' || type === 'document' || (type === 'sm-script' && this.#responses.has(url));
    return [...this.#files.values()].filter(isScript).map(({ url }) => url);
  }

  watchScripts(listener: (url: string) => void): void {
    inspectedWindow.onResourceAdded.addListener(({ type, url }) => type === 'script' && listener(url));
  }

  async readScript(_doc: string, url: string): Promise<string | undefined> {
    const known = await this.#textOf(this.#files.get(listedUrl(url)));
    if (known !== undefined) return known;
    // Just after DevTools opens it may not have a script yet, or have it without its text.
    const added = fileAdded(url);
    await this.#list();
    const listed = this.#files.get(listedUrl(url));
    const text = await this.#textOf(listed);
    // A page that loaded before DevTools opened, and was not cached, never gains its text.
    return text !== undefined || listed?.type === 'document' ? text : this.#textOf(await added);
  }

  /** DevTools has no headers for a script that loaded before it opened. */
  async mapHeaderOf(_doc: string, url: string, mayAsk: boolean): Promise<string | undefined> {
    const seen = this.#responses.get(url)?.response.headers;
    if (seen) return headerValue(seen, 'sourcemap') ?? headerValue(seen, 'x-sourcemap');
    if (!mayAsk || this.#files.get(listedUrl(url))?.type !== 'script') return undefined;
    const { headers } = await fetch(url, { method: 'HEAD', credentials: 'include', redirect: 'error' });
    return headers.get('sourcemap') ?? headers.get('x-sourcemap') ?? undefined;
  }

  async fetchMap(_doc: string, url: string, withCookies: boolean): Promise<AsyncIterable<Uint8Array> | undefined> {
    const { ok, body, headers } = await fetch(url, {
      credentials: withCookies ? 'include' : 'omit',
      redirect: 'error',
    });
    if (ok && body && Number(headers.get('content-length')) <= MAP_BYTES) return body;
    await body?.cancel();
    return undefined;
  }

  #inWorker(name: keyof Jobs, args: unknown[]): Promise<never> {
    return new Promise((resolve, reject) => {
      const { port1, port2 } = new MessageChannel();
      port1.onmessage = ({ data }: MessageEvent<{ result: never; error?: string }>): void => {
        port1.close();
        if (data.error === undefined) resolve(data.result);
        else reject(new Error(data.error));
      };
      this.#worker ??= new Worker(new URL('./code-worker.ts', import.meta.url), { type: 'module' });
      this.#worker.postMessage({ name, args }, [port2]);
    });
  }

  async #list(): Promise<void> {
    this.#files = new Map((await pageFiles()).map((file) => [listedUrl(file.url), file]));
  }

  /** Which of two files DevTools would give for an address is not ours to choose, so the response comes first. */
  async #textOf(file: PageFile | undefined): Promise<string | undefined> {
    const response = file && this.#responses.get(file.url);
    return (response && (await readContent(response))) || (file && (await readContent(file))) || undefined;
  }
}
