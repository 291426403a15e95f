// The page that a client is served. It outlasts a site that is down, a crash and a freeze: the next request opens it again.
import { once } from 'node:events';
import { connect } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';
import { messageOf, withoutQuery } from '../../../common/text.ts';
import { oneAtATime, within } from '../../../common/within.ts';
import { surfaceOf } from '../../../engine/model/surface.ts';
import { shortLine } from '../../../engine/report/text.ts';
import { type BrowserFlags, openTab, type Tab } from '../shared/browser.ts';
import { asksToSignIn, loadPage, openPage, whyEmpty } from '../shared/open-page.ts';
import { SavedRun } from '../shared/saved-run.ts';
import { complain, endProgress } from '../shared/terminal.ts';

/** Tools often go and come back within a moment, as a component renders again. */
const CHANGE_DELAY_MS = 30;
const PORT_POLL_MS = 1000;
const TITLE_LIMIT_MS = 2000;

function isListening({ hostname, port, protocol }: URL): Promise<boolean> {
  const socket = connect(Number(port) || (protocol === 'https:' ? 443 : 80), hostname.replace(/^\[|\]$/g, ''));
  return once(socket, 'connect')
    .then(() => true)
    .catch(() => false)
    .finally(() => socket.destroy());
}

/** A page cannot answer while its server keeps it waiting for the next one. */
export function isLeaving({ parts }: Tab): boolean {
  return [...parts.loading].some((request) => request.isNavigationRequest());
}

export async function describePlace({ page }: Tab): Promise<string> {
  const title = await within(TITLE_LIMIT_MS, () => page.title().catch(() => ''));
  return `${shortLine(page.url())}, titled "${shortLine(title ?? '')}"`;
}

export class ServedPage {
  /** What the agent would not expect of the page that was last loaded. */
  notes: string[] = [];
  /** Set while a page is open and answers. */
  shown: Tab | undefined;
  readonly #flags: BrowserFlags;
  readonly #saved: SavedRun;
  readonly #site: URL;
  /** The origin that the site's first page ended on, such as its `www.` one. */
  #landedOn: string | undefined;
  /** The latest page of the site that was open between calls. */
  #url: string;
  /** Set while the browser can be used. */
  #usable: Tab | undefined;
  /** What has happened that the agent has yet to be told. */
  #notice: string | undefined;
  #failure: { error: unknown; at: number } | undefined;
  /** While a page loads, requests wait and nothing is announced. */
  readonly #inTurn = oneAtATime();
  readonly #watchers = new Set<(tab: Tab) => void>();
  #isAnnouncing = false;

  constructor(url: string, flags: BrowserFlags) {
    this.#site = new URL(url);
    this.#url = this.#site.href;
    this.#flags = flags;
    this.#saved = new SavedRun(flags.save);
  }

  /** Opens the page. If nothing listens at its address yet, it does so as soon as something does. */
  async start(): Promise<void> {
    const tryOpening = (): Promise<unknown> => this.tab().catch((error: unknown) => complain(messageOf(error)));
    if (!(await tryOpening()) && !(await isListening(this.#site))) {
      while (!(await isListening(this.#site))) await sleep(PORT_POLL_MS);
      await tryOpening();
    }
    if (this.notes.length > 0) complain(`${this.#url}: ${this.notes.join(' ')}`);
  }

  /** The tab, once its page has loaded and all that has happened in it is known. Rejects if the page cannot be opened. */
  tab(): Promise<Tab> {
    const askedAt = performance.now();
    return this.#inTurn(async () => {
      await this.#sync();
      // A request that waited for a load shares its failure, which may have taken long.
      if (this.#failure && this.#failure.at > askedAt) throw this.#failure.error;
      return this.shown ?? this.#load(this.#url);
    });
  }

  /** Loads the page afresh at its present address. */
  reload(): Promise<Tab> {
    return this.#inTurn(() => {
      this.noteAddress();
      return this.#load(this.#url);
    });
  }

  /** Opens another page of the site. If that fails, the next request returns to the one before. */
  open(address: string): Promise<Tab> {
    return this.#inTurn(async () => {
      await this.#sync();
      const url = URL.parse(address, this.#url)?.href ?? address;
      if (!this.#isOnSite(url)) throw new Error(`Only pages of ${this.#site.origin} can be opened.`);
      return this.#load(url, this.shown ? loadPage : openPage);
    });
  }

  /** Remembers where to come back to. Never during a call, whose address may be what makes it write. */
  noteAddress(): void {
    const url = this.shown?.page.url();
    if (url && this.#isOnSite(url)) this.#url = url;
  }

  /** Whether a call failed because the page has crashed or frozen. */
  isLost(tab: Tab): boolean {
    if ((tab.watchdog.hasFired || this.#usable !== tab) && this.shown === tab) this.shown = undefined;
    return this.shown !== tab;
  }

  takeNotice(): string | undefined {
    const notice = this.#notice;
    this.#notice = undefined;
    return notice;
  }

  /** Writes the file of --save, which is then whole however the client ends the server. */
  async save(): Promise<void> {
    await this.#saved.write().catch((error: unknown) => complain((this.#notice = messageOf(error))));
  }

  /** Calls `watcher` soon after the page has changed, until the result is called. */
  watch(watcher: (tab: Tab) => void): () => void {
    this.#watchers.add(watcher);
    return () => this.#watchers.delete(watcher);
  }

  #isOnSite(url: string): boolean {
    const origin = /^https?:/.test(url) ? URL.parse(url)?.origin : undefined;
    return origin !== undefined && [this.#site.origin, this.#landedOn].includes(origin);
  }

  async #sync(): Promise<void> {
    const tab = this.shown;
    // The request that found it frozen has said so.
    if (tab?.watchdog.hasFired) return void (this.shown = undefined);
    await tab?.sync().catch((cause: unknown) => {
      if (isLeaving(tab) && this.#usable === tab) return;
      this.shown = undefined;
      this.#notice = `${messageOf(cause)} The page is loaded afresh, so what only it held is gone.`;
    });
  }

  async #load(url: string, load = openPage): Promise<Tab> {
    const hasRun = this.#usable !== undefined;
    this.shown?.session.pageWatch.stop();
    this.shown = this.#failure = undefined;
    let tab: Tab | undefined;
    try {
      tab = this.#usable ?? (await this.#newBrowser());
      this.notes = await load(tab, url);
      // A login may have run out, or a restarted dev server have forgotten it. A new browser runs --setup again.
      if (hasRun && this.#flags.setup && (await asksToSignIn(tab, url))) {
        tab = await this.#newBrowser();
        this.notes = await openPage(tab, url);
      }
      const landed = tab.page.url();
      if (url !== this.#url && !this.#isOnSite(landed))
        throw new Error(`${url} leads to another site, at ${withoutQuery(landed)}.`);
      if (url === this.#site.href && !(await asksToSignIn(tab, url))) this.#landedOn ??= new URL(landed).origin;
      const { tools, resources } = surfaceOf(tab.session.model);
      if (tools.length + resources.length === 0)
        this.notes.push(`It has no tools and no resources. ${await whyEmpty(tab)}`);
    } catch (error) {
      await tab?.sync().catch(() => (this.#usable = undefined));
      if (url === this.#url) this.#failure = { error, at: performance.now() };
      else this.#notice = `The browser goes back to ${shortLine(this.#url)}, loaded afresh.`;
      throw error;
    } finally {
      endProgress();
    }
    this.shown = tab;
    tab.watchdog.hasFired = false;
    this.#url = url;
    this.#announce();
    return tab;
  }

  async #newBrowser(): Promise<Tab> {
    this.#usable = undefined;
    const tab = (this.#usable = await openTab(this.#flags, this.#site.href, this.#saved));
    tab.session.subscribe(() => this.#announce());
    // This wait ends only with the session.
    tab.session.until(() => false).catch(() => this.#usable === tab && (this.#usable = undefined));
    return tab;
  }

  #announce(): void {
    const tell = (): void => {
      this.#isAnnouncing = false;
      for (const watcher of this.#watchers) if (this.shown) watcher(this.shown);
    };
    if (this.#isAnnouncing) return;
    this.#isAnnouncing = true;
    setTimeout(() => void this.#inTurn(tell), CHANGE_DELAY_MS);
  }
}
