import { surfaceOf } from '../../../engine/model/surface.ts';
import type { Tab } from '../shared/browser.ts';
import { openPage, redirectNote, whyEmpty } from '../shared/open-page.ts';
import { complain, endProgress } from '../shared/terminal.ts';

/** Tools often go and come back within a moment, as a component renders again. */
const CHANGE_DELAY_MS = 30;

/** The page that a client is served. While it loads, requests wait and nothing is announced. */
export class ServedPage {
  #url: string;
  #ready: Promise<Tab>;
  #begin: (opening: Promise<Tab>) => void = () => {};
  #isAnnouncing = false;
  readonly #watchers = new Set<(tab: Tab) => void>();

  constructor(url: string) {
    this.#url = url;
    this.#ready = new Promise((resolve) => (this.#begin = resolve));
    this.#ready.catch(() => {});
  }

  /** Opens the page in this tab. Rejects if it cannot, or once the tab is lost. */
  async keepIn(tab: Tab): Promise<void> {
    this.#begin(this.#open(tab));
    await this.#ready;
    const note = await this.note(tab);
    if (note) complain(`${this.#url}: ${note}`);
    tab.session.subscribe(() => this.#announce());
    this.#announce();
    await tab.session.until(() => false);
  }

  /** Fails the requests that wait for a page which will never open. */
  fail(cause: unknown): void {
    const failure = Promise.reject(cause as Error);
    failure.catch(() => {});
    this.#begin(failure);
  }

  /** The tab, once its page has loaded and all that has happened in it is known. */
  async tab(): Promise<Tab> {
    const tab = await this.#ready;
    // A page that has stopped answering must still be reloadable.
    await tab.sync().catch(() => {});
    return tab;
  }

  /** What a client would not expect of the open page. */
  async note(tab: Tab): Promise<string> {
    const { tools, resources } = surfaceOf(tab.session.model);
    const empty = tools.length + resources.length === 0 && `It has no tools and no resources. ${await whyEmpty(tab)}`;
    return [redirectNote(tab, this.#url), empty].filter(Boolean).join(' ');
  }

  /** Loads the page afresh at its present address. After a failure, the next reload tries that address again. */
  async reload(): Promise<Tab> {
    const before = this.#ready;
    const opening = before.then((tab) => {
      if (tab.page.url().startsWith('http')) this.#url = tab.page.url();
      return this.#open(tab);
    });
    this.#ready = opening.catch(() => before);
    return opening.finally(() => this.#announce());
  }

  /** Calls `watcher` soon after the page has changed, until the result is called. */
  watch(watcher: (tab: Tab) => void): () => void {
    this.#watchers.add(watcher);
    return () => this.#watchers.delete(watcher);
  }

  async #open(tab: Tab): Promise<Tab> {
    await openPage(tab, this.#url).finally(endProgress);
    return tab;
  }

  #announce(): void {
    const tell = (tab: Tab): void => {
      this.#isAnnouncing = false;
      for (const watcher of this.#watchers) watcher(tab);
    };
    if (this.#isAnnouncing) return;
    this.#isAnnouncing = true;
    setTimeout(() => void this.#ready.then(tell), CHANGE_DELAY_MS);
  }
}
