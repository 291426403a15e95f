import { existsSync, openAsBlob } from 'node:fs';
import { changesSince } from '../../../engine/audit/baseline/changes.ts';
import { type BaselinePage, readBaseline, writeBaseline } from '../../../engine/audit/baseline/format.ts';
import {
  entryKey,
  findPage,
  type Offer,
  pageName,
  pageOf,
  recordedOffers,
} from '../../../engine/audit/baseline/pages.ts';
import { routeOf } from '../../../engine/audit/baseline/routes.ts';
import { findingItem } from '../../../engine/report/items.ts';
import { requireWritable, writeWhole } from '../../write-whole.ts';
import { explained, openRecording, requireFile } from '../shared/inputs.ts';
import { SIGN_IN } from '../shared/open-page.ts';
import type { Checked } from './targets.ts';

export interface BaselineFlags {
  baseline?: string;
  update?: boolean;
  routes?: string[];
}

/** Collects what each target offers, and then compares that with the file, or writes it there. */
export class Baseline {
  readonly #file: string;
  readonly #isUpdating: boolean;
  readonly #pages: BaselinePage[];
  readonly #routes: string[];
  readonly #seen: { result: Checked; offer: Offer }[] = [];

  constructor(file: string, isUpdating: boolean, pages: BaselinePage[], routes: string[]) {
    this.#file = file;
    this.#isUpdating = isUpdating;
    this.#pages = pages;
    this.#routes = routes;
  }

  static async open({ baseline: file, update = false, routes = [] }: BaselineFlags): Promise<Baseline | undefined> {
    if (file === undefined && update) throw new Error('--update needs --baseline FILE, the file to write.');
    if (file === undefined) return undefined;
    const pages = await explained(`Could not read the baseline ${file}`, async () => {
      if (!existsSync(file) && update) return [];
      if (!existsSync(file)) throw new Error('There is no such file. Write it with --update.');
      requireFile(file);
      return readBaseline(await openAsBlob(file));
    });
    if (update) await requireWritable(file);
    return new Baseline(file, update, pages, routes);
  }

  /** All that was registered during the visit counts, so --exercise can bring in the tools of other routes. */
  addPage(result: Checked): void {
    const { offer } = result;
    if (!offer || result.problem) return;
    if (offer.hasSignInForm && !result.empty && result.failures.length === 0 && this.#lacksKnownEntries(offer)) {
      const detail = `It shows a login form, and lacks tools or resources that it had: ${SIGN_IN}. If that is meant, delete its entry from ${this.#file}.`;
      result.failures.push({ kind: 'sign-in', detail });
    }
    if (result.failures.length > 0 || (result.empty && this.#isUpdating)) {
      result.notes.push(`Not ${this.#isUpdating ? 'written to' : 'compared with'} ${this.#file}.`);
    } else this.#seen.push({ result, offer });
  }

  async addRecording(result: Checked): Promise<void> {
    if (result.problem) return;
    const { header, log } = await openRecording(result.target);
    if (header.shared)
      result.problem = `${result.target} was exported for sharing, so it has no definitions for a baseline.`;
    else for (const offer of recordedOffers(log.events)) this.#seen.push({ result, offer });
  }

  async finish(): Promise<void> {
    if (this.#isUpdating) return this.#write();
    for (const { result, offer } of this.#seen) {
      const page = findPage(this.#pages, offer.url, this.#routes);
      const detail = `${pageName(offer.url)} was not compared. Add it to ${this.#file} with --update, or list its route in the config’s routes.`;
      if (page) this.#compare(result, offer, page);
      else result.failures.push({ kind: 'not-in-baseline', detail });
    }
  }

  #lacksKnownEntries(offer: Offer): boolean {
    const keysOf = (page?: BaselinePage): string[] =>
      [...(page?.tools ?? []), ...(page?.resources ?? [])].map(entryKey);
    const offered = new Set(keysOf(pageOf(offer)));
    return keysOf(findPage(this.#pages, offer.url, this.#routes)).some((key) => !offered.has(key));
  }

  #compare(result: Checked, offer: Offer, page: BaselinePage): void {
    result.findings.push(...changesSince(page, offer).map(findingItem));
    result.notes.push(`Compared with ${page.page} in ${this.#file}.`);
  }

  /** Pages that were not checked stay as they are. The first page of a route is written, and the others must match it. */
  async #write(): Promise<void> {
    const pages = new Map(this.#pages.map((page) => [page.page, page]));
    const seen = this.#seen.map(({ result, offer }) => {
      const route = routeOf(this.#routes, pageName(offer.url));
      return { result, offer, route, name: route ?? pageName(offer.url), origin: URL.parse(offer.url)?.origin ?? '' };
    });
    const routesWritten = new Map<string, BaselinePage>();
    for (const { result, offer, route, name, origin } of seen) {
      const needsHost =
        pages.has(origin + name) || seen.some((other) => other.name === name && other.origin !== origin);
      const host = needsHost ? origin : '';
      const first = routesWritten.get(host + name);
      if (first) {
        this.#compare(result, offer, first);
        continue;
      }
      const { tools, resources } = pageOf(offer);
      const page: BaselinePage = { page: host + name, route: route ? true : undefined, tools, resources };
      if (route) {
        for (const [old, entry] of pages) {
          const isCovered =
            !entry.route && old.startsWith(host) && routeOf(this.#routes, old.slice(host.length)) === route;
          if (isCovered) pages.delete(old);
        }
        routesWritten.set(page.page, page);
      }
      pages.set(page.page, page);
      result.notes.push(`Wrote ${page.page} to ${this.#file}.`);
    }
    if (seen.length > 0) await writeWhole(this.#file, writeBaseline([...pages.values()]));
  }
}
