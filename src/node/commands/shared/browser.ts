import { constants } from 'node:os';
import { resolve } from 'node:path';
import type { Command } from 'commander';
import type { Page } from 'puppeteer-core';
import { within } from '../../../common/within.ts';
import type { BrowserOptions } from '../../launcher/browser.ts';
import { type Attachment, attachSession } from '../../library/lens.ts';
import { requireWritable } from '../../write-whole.ts';
import { loadScript } from './inputs.ts';
import { PageParts } from './page-parts.ts';
import type { SavedRun } from './saved-run.ts';
import { addLaunchFlags, endBrowser, exit, failLater, holdBrowser } from './subcommand.ts';
import { progress, reserveOutput } from './terminal.ts';

const SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP'] as const;
/** A browser that takes longer to close is killed as the process exits. */
const CLOSE_LIMIT_MS = 5000;
/** The news that a browser has died may come a moment after the errors that its death causes. */
const DEATH_NEWS_MS = 500;
/** Chromium 156 crashes if a page enters that cache while it asks for its tools, as MCP-B does after each change. */
const NO_PAGE_CACHE = '--disable-back-forward-cache';

/** `native` is no flag, but is set by `replay`. */
export interface BrowserFlags extends Pick<BrowserOptions, 'profile' | 'insecure' | 'native'> {
  setup?: string;
  save?: string;
}

export interface Tab extends Attachment {
  page: Page;
  parts: PageParts;
  saved: SavedRun;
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

/** What `work` gives. If the page freezes or crashes meanwhile, or the browser dies, that is the error. */
export function whileAlive<Result>({ session, watchdog }: Tab, work: Promise<Result>): Promise<Result> {
  return watchdog.whileAnswering(work).catch(async (error: unknown) => {
    await session.waitFor(() => false, DEATH_NEWS_MS);
    throw error;
  });
}

/** Closes the command's earlier browser, if any. However the new one is closed, the run so far is `saved` first. */
export async function startBrowser(options: BrowserOptions, saved?: SavedRun): Promise<Page> {
  // Puppeteer is slow to load, and a recording is checked without it.
  const { ensureBrowser } = await import('../../launcher/install-browser.ts');
  const { launchBrowser } = await import('../../launcher/browser.ts');
  await ensureBrowser();
  await endBrowser();
  progress('Starting the browser');
  // Puppeteer would kill the browser, which would then not save its cookies.
  const puppeteer = { handleSIGINT: false, handleSIGTERM: false, handleSIGHUP: false };
  const stop = (signal: (typeof SIGNALS)[number]): void => void exit(128 + constants.signals[signal]);
  for (const signal of SIGNALS) process.on(signal, stop);
  const launching = launchBrowser({ ...options, puppeteer });
  holdBrowser(async () => {
    await saved?.write().catch(failLater);
    await launching.then(({ close }) => within(CLOSE_LIMIT_MS, close)).catch(() => {});
    for (const signal of SIGNALS) process.off(signal, stop);
  });
  const { browser } = await launching;
  return (await browser.pages())[0] ?? browser.newPage();
}

/** The headless tab of a new browser, with the library attached, after --setup has run for `url`. */
export async function openTab(flags: BrowserFlags, url: string, saved: SavedRun): Promise<Tab> {
  reserveOutput();
  const { profile, insecure, native } = flags;
  const setup = await loadScript('--setup', flags.setup);
  const page = await startBrowser({ profile, insecure, native, args: [NO_PAGE_CACHE] }, saved);
  const tab = { page, saved, parts: new PageParts(page), ...(await attachSession(page)) };
  if (setup) await whileAlive(tab, setup({ page, lens: tab.lens, url }));
  return tab;
}
