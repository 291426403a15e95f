// What a command line names: addresses, recordings and modules. Each fails with a message that names the cause.
import { openAsBlob, statSync } from 'node:fs';
import { isIP } from 'node:net';
import { resolve } from 'node:path';
import { pathToFileURL } from 'node:url';
import type { Page } from 'puppeteer-core';
import type { Recording } from '../../../engine/recording/read.ts';
import { explained } from '../../explained.ts';
import type { Lens } from '../../library/types.ts';
import { userModules } from './subcommand.ts';
import { progress, reserveOutput } from './terminal.ts';

/** Development servers speak plain HTTP, and are known by an address, a local name or a port other than 443. */
function withLikelyScheme(text: string): URL | null {
  const secure = URL.parse(`https://${text}`);
  if (!secure) return null;
  const isLocal = /^[^.]+$|\.(localhost|local|test)$/.test(secure.hostname) || isIP(secure.hostname) !== 0;
  return isLocal || secure.port ? new URL(`http://${text}`) : secure;
}

/** The full URL for an address as people type it, such as localhost:3000. */
export function urlOf(address: string): string {
  const text = address.trim();
  const hasScheme = /^[a-z][a-z\d+.-]*:(?!\d+([/?#]|$))/i.test(text);
  // A URL parser would take a file, or a port by itself, for a host name.
  const lacksHost = /^([./\\]|\d+$|[^/]*\.html?$)/.test(text);
  const url = lacksHost ? null : hasScheme ? URL.parse(text) : withLikelyScheme(text);
  if (url?.protocol === 'http:' || url?.protocol === 'https:') return url.href;
  throw new Error(`"${address}" is not an http or https URL, such as localhost:3000 or https://example.com.`);
}

export function requireFile(file: string): void {
  const found = statSync(file, { throwIfNoEntry: false });
  if (!found) throw new Error('There is no such file.');
  if (found.isDirectory()) throw new Error('It is a folder.');
}

/** A damaged file opens as far as it goes, and says so in `problems`. */
export function openRecording(file: string): Promise<Recording> {
  return explained(`Could not read ${file}`, async () => {
    requireFile(file);
    // The engine is large, and `tap` starts without it.
    const { readRecording } = await import('../../../engine/recording/read.ts');
    return readRecording(await openAsBlob(file));
  });
}

/** Runs a module of the user's. What it prints goes to standard error. */
export async function defaultExport(file: string): Promise<unknown> {
  requireFile(file);
  reserveOutput();
  const module = (await import(/* @vite-ignore */ pathToFileURL(resolve(file)).href).catch((cause: unknown) => {
    throw cause instanceof SyntaxError ? new Error(`It has a syntax error: ${cause.message}`, { cause }) : cause;
  })) as { default?: unknown };
  return module.default;
}

export type PageScript = (context: { page: Page; lens: Lens; url: string }) => Promise<void>;

/** Loads the module of an option such as --setup. */
export async function loadScript(flag: string, file: string | undefined): Promise<PageScript | undefined> {
  if (file === undefined) return undefined;
  userModules.add(file);
  const script = await explained(`Could not load ${flag} ${file}`, async () => {
    const exported = await defaultExport(file);
    if (typeof exported === 'function') return exported as PageScript;
    throw new Error('Its default export must be a function, which gets { page, lens, url }.');
  });
  return (context) => {
    progress(`Running ${file} on ${context.url}`);
    return explained(`${flag} ${file} threw`, () => script(context));
  };
}
