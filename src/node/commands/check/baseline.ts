import { existsSync, openAsBlob } from 'node:fs';
import { maskCredentials } from '../../../common/credentials.ts';
import { changesSince } from '../../../engine/audit/baseline/changes.ts';
import { type BaselinePage, readBaseline, writeBaseline } from '../../../engine/audit/baseline/format.ts';
import { findPage, type Offer, pageName, pageOf, recordedOffers } from '../../../engine/audit/baseline/pages.ts';
import type { Model } from '../../../engine/model/types.ts';
import { findingItem } from '../../../engine/report/items.ts';
import { writeWhole } from '../../write-whole.ts';
import { explained, openRecording, requireFile } from '../shared/inputs.ts';
import type { Checked } from './targets.ts';

export interface BaselineFlags {
  baseline?: string;
  update?: boolean;
}

/** Collects what each target offers, and then compares that with the file, or writes it there. */
export class Baseline {
  readonly #file: string;
  readonly #isUpdating: boolean;
  readonly #pages: BaselinePage[];
  readonly #seen: { result: Checked; offer: Offer }[] = [];

  constructor(file: string, isUpdating: boolean, pages: BaselinePage[]) {
    this.#file = file;
    this.#isUpdating = isUpdating;
    this.#pages = pages;
  }

  static async open({ baseline: file, update = false }: BaselineFlags): Promise<Baseline | undefined> {
    if (file === undefined && update) throw new Error('--update needs --baseline FILE, the file to write.');
    if (file === undefined) return undefined;
    const pages = await explained(`Could not read the baseline ${file}`, async () => {
      if (!existsSync(file) && update) return [];
      if (!existsSync(file)) throw new Error('There is no such file. Write it with --update.');
      requireFile(file);
      return readBaseline(await openAsBlob(file));
    });
    return new Baseline(file, update, pages);
  }

  /** All that was registered during the visit counts, so --exercise can bring in the tools of other routes. */
  addPage(result: Checked | undefined, { toolLogs, resourceLogs }: Model): void {
    if (!result || result.problem) return;
    const tools = [...toolLogs.values()].flatMap(({ latest }) => latest ?? []);
    const resources = [...resourceLogs.values()].flatMap(({ latest }) => latest ?? []);
    this.#seen.push({ result, offer: { url: result.target, tools, resources } });
  }

  async addRecording(result: Checked | undefined): Promise<void> {
    if (!result || result.problem) return;
    const { log } = await openRecording(result.target);
    for (const offer of recordedOffers(log.events)) this.#seen.push({ result, offer });
  }

  async finish(): Promise<void> {
    if (this.#isUpdating) return this.#write();
    for (const { result, offer } of this.#seen) {
      const page = findPage(this.#pages, offer.url, this.#seen.length === 1);
      result.findings.push(...changesSince(page, offer).map(findingItem));
      if (page) result.notes.push(`Compared with ${page.page} in ${this.#file}.`);
    }
  }

  /** Pages that were not checked stay as they are. One that is empty, as behind a login, must not replace a good entry. */
  async #write(): Promise<void> {
    const pages = new Map(this.#pages.map((page) => [page.page, page]));
    for (const { result, offer } of this.#seen) {
      const isTwin = ({ url }: Offer): boolean => url !== offer.url && pageName(url) === pageName(offer.url);
      const address = maskCredentials(offer.url);
      const needsHost = pages.has(address) || this.#seen.some((other) => isTwin(other.offer));
      const page = { ...pageOf(offer), ...(needsHost && { page: address }) };
      if (!result.empty) pages.set(page.page, page);
      result.notes.push(result.empty ? `Not written to ${this.#file}.` : `Wrote ${page.page} to ${this.#file}.`);
    }
    if (this.#seen.every(({ result }) => result.empty)) return;
    await writeWhole(this.#file, writeBaseline([...pages.values()]));
  }
}
