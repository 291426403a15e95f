import { constants } from 'node:os';
import { resolve } from 'node:path';
import type { Command } from 'commander';
import type { HTTPRequest, Page } from 'puppeteer-core';
import { within } from '../../../common/within.ts';
import type { BrowserOptions } from '../../launcher/browser.ts';
import { type Attachment, attachSession } from '../../library/lens.ts';
import { requireWritable } from '../../write-whole.ts';
import { loadScript } from './inputs.ts';
import { SavedRun } from './saved-run.ts';
import { addLaunchFlags, exitUncaught, failLater } from './subcommand.ts';
import { progress, reserveOutput } from './terminal.ts';

const SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP'] as const;
/** A browser that takes longer to close is killed as the process exits. */
const CLOSE_LIMIT_MS = 5000;
/** The news that a browser has died may come a moment after the errors that its death causes. */
const DEATH_NEWS_MS = 500;
/** Chromium 156 crashes if a page enters that cache while it asks for its tools, as MCP-B does after each change. */
const NO_PAGE_CACHE = '--disable-back-forward-cache';

export interface BrowserFlags {
  setup?: string;
  exercise?: string;
  profile?: string;
  insecure?: boolean;
  save?: string;
  /** Not a flag. False turns the browser's own WebMCP off. */
  native?: boolean;
}

export interface Tab extends Attachment {
  page: Page;
  /** The scripts and frames that are on their way, and may yet register something. */
  loading: Set<HTTPRequest>;
  saved: SavedRun | undefined;
}

async function checkSaveFlag(command: Command): Promise<void> {
  const { save, ...others } = command.opts<BrowserFlags>();
  if (save === undefined) return;
  const isSame = (other: unknown): boolean => typeof other === 'string' && resolve(other) === resolve(save);
  if ([...command.args, ...Object.values(others)].some(isSame)) command.error(`--save would replace the input ${save}`);
  await requireWritable(save);
}

export function addBrowserFlags(command: Command): Command {
  return addLaunchFlags(command)
    .option('--setup <file>', 'a module whose default export gets { page, lens, url } first, to sign in')
    .option('--save <file>', 'write a recording of the run, to open in the panel or to replay')
    .hook('preAction', () => checkSaveFlag(command));
}

function watchLoading(page: Page): Tab['loading'] {
  const loading = new Set<HTTPRequest>();
  page.on('request', (request) => {
    // A worker's script has no initiator, and a shared worker's is never reported as finished.
    const isScript = request.resourceType() === 'script' && request.initiator()?.type !== 'other';
    if (isScript || request.isNavigationRequest()) loading.add(request);
  });
  // Nor are the requests of a document that is replaced.
  page.on('response', (response) => {
    if (!response.request().isNavigationRequest()) return;
    for (const request of loading)
      if (request.frame() === response.frame() && request !== response.request()) loading.delete(request);
  });
  for (const end of ['requestfinished', 'requestfailed'] as const)
    page.on(end, (request) => void loading.delete(request));
  return loading;
}

/** What `work` gives. If the page freezes or crashes meanwhile, or the browser dies, that is the error. */
export function whileAlive<Result>({ session, watchdog }: Tab, work: Promise<Result>): Promise<Result> {
  return watchdog.whileAnswering(work).catch(async (error: unknown) => {
    await within(DEATH_NEWS_MS, (signal) => session.until(() => false, signal));
    throw error;
  });
}

/**
 * Gives `work` the tab of a new browser, which is closed afterwards. A signal or an uncaught error also closes it, and
 * ends the process. `modules` are the user's own, which may be to blame for such an error.
 */
export async function withBrowser<Result>(
  options: BrowserOptions,
  work: (page: Page) => Promise<Result>,
  { modules = [], beforeClose }: { modules?: string[]; beforeClose?: () => Promise<void> } = {},
): Promise<Result> {
  // Puppeteer is slow to load, and a recording is checked without it.
  const [{ ensureBrowser }, { launchBrowser }] = await Promise.all([
    import('../../launcher/install-browser.ts'),
    import('../../launcher/browser.ts'),
  ]);
  await ensureBrowser();
  progress('Starting the browser');
  // Puppeteer would kill the browser, which would then not save its cookies.
  const puppeteer = { handleSIGINT: false, handleSIGTERM: false, handleSIGHUP: false };
  const launching = launchBrowser({ ...options, puppeteer });
  let closing: Promise<unknown> | undefined;
  const close = (): Promise<unknown> =>
    (closing ??= launching
      .then(async (launched) => {
        await beforeClose?.();
        await within(CLOSE_LIMIT_MS, launched.close);
      })
      .catch(() => {}));
  let exiting: Promise<never> | undefined;
  const stop = (signal: (typeof SIGNALS)[number]): void => {
    exiting ??= close().then(() => process.exit(128 + constants.signals[signal]));
  };
  for (const signal of SIGNALS) process.on(signal, stop);
  process.setUncaughtExceptionCaptureCallback((error) => {
    exiting ??= close().then(() => exitUncaught(error, modules));
  });
  try {
    const { browser } = await launching;
    const [page = await browser.newPage()] = await browser.pages();
    return await work(page);
  } finally {
    await close();
    // While the process exits, the work has failed only because its browser went. That is no news.
    await exiting;
    for (const signal of SIGNALS) process.off(signal, stop);
    process.setUncaughtExceptionCaptureCallback(null);
  }
}

/**
 * Gives `work` a headless tab with the library attached, after --setup has run for `url`.
 * However that ends, the run so far is written to the file of --save.
 */
export async function withTab<Result>(
  flags: BrowserFlags,
  url: string,
  work: (tab: Tab) => Promise<Result>,
  saved = flags.save === undefined ? undefined : new SavedRun(flags.save),
): Promise<Result> {
  reserveOutput();
  const { profile, insecure, native } = flags;
  const setup = await loadScript('--setup', flags.setup);
  const inTab = async (page: Page): Promise<Result> => {
    const tab = { page, saved, loading: watchLoading(page), ...(await attachSession(page)) };
    if (setup) await whileAlive(tab, setup({ page, lens: tab.lens, url }));
    return work(tab);
  };
  return withBrowser({ profile, insecure, native, args: [NO_PAGE_CACHE] }, inTab, {
    modules: [flags.setup, flags.exercise].filter((file) => file !== undefined),
    beforeClose: async () => saved?.write().catch(failLater),
  });
}
