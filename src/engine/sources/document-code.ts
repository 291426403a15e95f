import { type Frame, isLibrary, isLibraryUrl, type Mention, writtenAt } from '../../common/stack.ts';
import { within } from '../../common/within.ts';
import type { CodeFiles } from './files.ts';
import { JOBS, type Jobs } from './jobs.ts';
import { DOCUMENT_SCRIPTS, FILE_WAIT_MS, MAP_BYTES, SEARCHED_LENGTH } from './limits.ts';
import { lookUp, mapAddressIn, type MapTable } from './map-table.ts';

/** Base64 takes four characters for three bytes. */
const INLINE_MAP_LENGTH = (MAP_BYTES * 4) / 3;
/** A host waits for a text that it does not have, so several are asked for at once. */
const READ_AHEAD = 32;
const PAGE_SCRIPT = /^(?:https?|file|blob|webpack-internal|webpack):/;

/** Whatever goes wrong with one of the page's files, there is then nothing to learn from it. */
function orNothing<Result>(work: (signal: AbortSignal) => Promise<Result>): Promise<Result | undefined> {
  return within(FILE_WAIT_MS, work).catch(() => undefined);
}

/** Vite loads an edited module again as `?t=TIME`, and the earlier copies stay in the page. */
function moduleOf(url: string): string {
  return url.replace(/[?&]t=\d+/, '');
}

function latestOf(urls: string[]): string[] {
  const timeOf = (url: string): number => Number(/[?&]t=(\d+)/.exec(url)?.[1] ?? 0);
  const sorted = urls.toSorted((a, b) => timeOf(a) - timeOf(b));
  return [...new Map(sorted.map((url) => [moduleOf(url), url])).values()];
}

export interface Found {
  mention: Mention;
  /** The name stands as a descriptor's own. */
  defines: boolean;
}

/** The scripts and maps of one document. After a reload the same address may hold other code. */
export class DocumentCode {
  readonly #jobs: Jobs;
  /** By script: its map once that is known, or null if it has none that can be used. */
  readonly #maps = new Map<string, Promise<void> | MapTable | null>();
  readonly #texts = new Map<string, Promise<string | undefined>>();
  /** What has been searched for, and among which scripts. */
  #searched = { scripts: '', names: new Map<string, Found | undefined>() };
  readonly #runOrder = new Map<string, number>();
  #scriptsRun = 0;
  #isClosed = false;

  constructor(
    private readonly doc: string,
    private readonly origin: string,
    private readonly host: CodeFiles,
  ) {
    this.#jobs = host.jobs ?? JOBS;
  }

  close(): void {
    this.#isClosed = true;
  }

  /** The page has run a script. After a hot update, an address that is known holds other code. */
  noteScript(url: string): void {
    const isSame = (other: string): boolean => other.replace('/./', '/') === url.replace('/./', '/');
    const knownUrls = url.startsWith('webpack') ? [...this.#maps.keys(), ...this.#texts.keys()].filter(isSame) : [url];
    for (const known of knownUrls) {
      this.#maps.delete(known);
      if (this.#texts.delete(known)) this.#searched.scripts = '';
    }
    if (this.#runOrder.size < DOCUMENT_SCRIPTS) this.#runOrder.set(url, ++this.#scriptsRun);
  }

  /** Adds to a frame what its script's map says: at once if that map has been read, or else by the promise. */
  map(frame: Frame): Promise<void> | undefined {
    const { url } = frame;
    if (!this.#maps.has(url) && this.#maps.size < DOCUMENT_SCRIPTS && PAGE_SCRIPT.test(url)) {
      const loading: Promise<void> = this.#loadMap(url).then((table) => {
        if (this.#maps.get(url) === loading) this.#maps.set(url, table ?? null);
      });
      this.#maps.set(url, loading);
    }
    const known = this.#maps.get(url);
    if (known instanceof Promise) return known.then(() => this.map(frame));
    // Events with equal stacks share their frames.
    if (known && !frame.original) Object.assign(frame, lookUp(known, frame));
    return undefined;
  }

  textOf(url: string): Promise<string | undefined> {
    return this.#texts.get(url)?.then((text) => text ?? this.#read(url)) ?? this.#read(url);
  }

  /** Where each of these names stands in quotes in the app's own code. */
  async find(names: string[]): Promise<ReadonlyMap<string, Found | undefined>> {
    const listed = (await orNothing(async () => this.host.listScripts(this.doc))) ?? [];
    const urls = latestOf(listed.filter((url) => PAGE_SCRIPT.test(url) && !isLibraryUrl(url)));
    if (this.#searched.scripts !== urls.join('\n')) this.#searched = { scripts: urls.join('\n'), names: new Map() };
    const known = this.#searched.names;
    const wanted = [...new Set(names)].filter((name) => !known.has(name));
    if (wanted.length === 0) return known;
    const literals = new Map(wanted.map((name): [string, Found[]] => [name, []]));
    let length = 0;
    const searched = urls.slice(0, DOCUMENT_SCRIPTS);
    for (const [index, url] of searched.entries()) {
      for (const next of searched.slice(index, index + READ_AHEAD)) {
        if (!this.#texts.has(next)) this.#texts.set(next, this.#read(next));
      }
      const text = (await this.#texts.get(url)) ?? '';
      if (length + text.length > SEARCHED_LENGTH) this.#texts.set(url, Promise.resolve(undefined));
      else {
        length += text.length;
        const found = text ? await orNothing(async () => this.#jobs.findLiterals(text, wanted)) : [];
        for (const { name, defines, line, column } of found ?? []) {
          const mention = { url, line, column };
          await this.map(mention);
          if (!isLibrary(mention)) literals.get(name)?.push({ mention, defines });
        }
      }
    }
    for (const [name, all] of literals) {
      const found = all.filter(({ mention }) => !all.some((other) => this.#replaces(other.mention, mention)));
      const best = found.find(({ defines }) => defines) ?? found[0];
      const places = new Set(found.map(({ mention }) => `${writtenAt(mention).url} ${writtenAt(mention).line}`));
      if (best && places.size > 1) best.mention.guess = true;
      known.set(name, best);
    }
    return known;
  }

  /** Turbopack runs an edited module by itself, as `CHUNK?id=MODULE`, and the chunk keeps the earlier copy. */
  #replaces(later: Frame, earlier: Frame): boolean {
    const orderOf = ({ url }: Frame): number => this.#runOrder.get(url) ?? 0;
    const isSameFile = later.original !== undefined && later.original.url === earlier.original?.url;
    return isSameFile && orderOf(later) > orderOf(earlier);
  }

  async #read(url: string): Promise<string | undefined> {
    const text = await orNothing(async () => (this.#isClosed ? undefined : this.host.readScript(this.doc, url)));
    return this.#isClosed ? undefined : text;
  }

  async #loadMap(scriptUrl: string): Promise<MapTable | undefined> {
    const script = await (this.#texts.get(scriptUrl) ?? this.#read(scriptUrl));
    const address =
      script === undefined ? undefined : (mapAddressIn(script, scriptUrl) ?? (await this.#mapHeaderOf(scriptUrl)));
    if (address === undefined) return undefined;
    const isInline = address.startsWith('data:');
    if (isInline && address.length > INLINE_MAP_LENGTH) return undefined;
    const file = isInline ? address : await orNothing((signal) => this.#fetch(address, scriptUrl, signal));
    const table = file ? await orNothing(() => this.#jobs.decodeMap(file, isInline ? scriptUrl : address)) : undefined;
    return table?.names.length ? { ...table, script: script?.split('\n') } : table;
  }

  #mapHeaderOf(url: string): Promise<string | undefined> {
    return orNothing(async () => {
      const header = await this.host.mapHeaderOf?.(this.doc, url, url.startsWith(`${this.origin}/`));
      return header ? new URL(header, url).href : undefined;
    });
  }

  /** A host can reach more than the page can, so a map must lie where its script or the page does. */
  async #fetch(url: string, scriptUrl: string, signal: AbortSignal): Promise<Blob | undefined> {
    const { origin, protocol } = new URL(url);
    if (!/^https?:$/.test(protocol) || ![this.origin, new URL(scriptUrl).origin].includes(origin)) return undefined;
    const body = await this.host.fetchMap(this.doc, url, origin === this.origin);
    const pieces: Uint8Array<ArrayBuffer>[] = [];
    let size = 0;
    // Reading stops as soon as the body is past the limit.
    for await (const piece of body ?? []) {
      size += piece.length;
      if (size > MAP_BYTES || signal.aborted) return undefined;
      pieces.push(piece as Uint8Array<ArrayBuffer>);
    }
    return body && new Blob(pieces);
  }
}
