import { constants } from 'node:os';
import type { Command } from 'commander';
import type { Dialog, HTTPRequest, Page } from 'puppeteer-core';
import { within } from '../../../common/within.ts';
import { type Attachment, attachSession } from '../../library/lens.ts';
import { loadScript } from './inputs.ts';
import { exitUncaught } from './subcommand.ts';
import { progress, reserveOutput } from './terminal.ts';

const SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP'] as const;
/** A browser that takes longer to close is killed as the process exits. */
const CLOSE_LIMIT_MS = 5000;
/** Chromium 156 crashes if a page enters that cache while it asks for its tools, as MCP-B does after each change. */
const NO_PAGE_CACHE = '--disable-back-forward-cache';

export interface BrowserFlags {
  setup?: string;
  exercise?: string;
  profile?: string;
  /** Not a flag. False turns the browser's own WebMCP off. */
  native?: boolean;
}

export interface Tab extends Attachment {
  page: Page;
  /** The scripts and frames that are on their way, and may yet register something. */
  loading: Set<HTTPRequest>;
}

export function addBrowserFlags(command: Command): Command {
  return command
    .option('--setup <file>', 'a module whose default export gets { page, lens, url } first, to sign in')
    .option('--profile <dir>', 'a browser profile that keeps logins between runs');
}

/** Nobody is there to answer, and an open dialog stops the page. A module that listens answers for itself. */
function answerDialogs(page: Page): void {
  page.on('dialog', (dialog: Dialog) => {
    if (page.listenerCount('dialog') > 1) return;
    (dialog.type() === 'beforeunload' ? dialog.accept() : dialog.dismiss()).catch(() => {});
  });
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

/**
 * Gives `work` a headless tab with the library attached, after --setup has run for `url`.
 * The browser is closed afterwards, and on a signal or an uncaught error, which end the process.
 */
export async function withTab<Result>(
  flags: BrowserFlags,
  url: string,
  work: (tab: Tab) => Promise<Result>,
): Promise<Result> {
  reserveOutput();
  const setup = await loadScript('--setup', flags.setup);
  // Puppeteer is slow to load, and a recording is checked without it.
  const [{ ensureBrowser }, { launchBrowser }] = await Promise.all([
    import('../../launcher/install-browser.ts'),
    import('../../launcher/browser.ts'),
  ]);
  await ensureBrowser();
  progress('Starting the browser');
  const launching = launchBrowser({
    profile: flags.profile,
    native: flags.native,
    args: [NO_PAGE_CACHE],
    handlesSignals: true,
  });
  let closing: Promise<unknown> | undefined;
  const close = (): Promise<unknown> =>
    (closing ??= launching.then((launched) => within(CLOSE_LIMIT_MS, launched.close)).catch(() => {}));
  let exiting: Promise<never> | undefined;
  const stop = (signal: (typeof SIGNALS)[number]): void => {
    exiting ??= close().then(() => process.exit(128 + constants.signals[signal]));
  };
  for (const signal of SIGNALS) process.on(signal, stop);
  const modules = [flags.setup, flags.exercise].filter((file) => file !== undefined);
  process.setUncaughtExceptionCaptureCallback((error) => {
    exiting ??= close().then(() => exitUncaught(error, modules));
  });
  try {
    const { browser } = await launching;
    const [page = await browser.newPage()] = await browser.pages();
    answerDialogs(page);
    const tab = { page, loading: watchLoading(page), ...(await attachSession(page)) };
    await setup?.({ page, lens: tab.lens, url });
    return await work(tab);
  } finally {
    await close();
    // While the process exits, the work has failed only because its browser went. That is no news.
    await exiting;
    for (const signal of SIGNALS) process.off(signal, stop);
    process.setUncaughtExceptionCaptureCallback(null);
  }
}
