import { existsSync, openAsBlob } from 'node:fs';
import { changesSince } from '../../../engine/audit/baseline/changes.ts';
import { type BaselinePage, readBaseline, writeBaseline } from '../../../engine/audit/baseline/format.ts';
import { entryKey, findPage, type Offer, pageName, pageOf } from '../../../engine/audit/baseline/pages.ts';
import { routeOf } from '../../../engine/audit/baseline/routes.ts';
import { findingItem } from '../../../engine/report/items.ts';
import { explained } from '../../explained.ts';
import type { Config } from '../../library/types.ts';
import { requireWritable, writeWhole } from '../../write-whole.ts';
import { requireFile } from '../shared/inputs.ts';
import { SIGN_IN } from '../shared/open-page.ts';
import type { Checked } from './targets.ts';

export type BaselineFlags = Pick<Config, 'baseline' | 'routes'> & { update?: boolean };
type Baseline = Required<Omit<BaselineFlags, 'baseline'>> & { file: string; pages: BaselinePage[] };

/** One page of a target. A recording may have several. */
type Seen = Offer & { result: Checked };

/** Fails before a long run is made for nothing. */
export async function openBaseline(flags: BaselineFlags): Promise<Baseline | undefined> {
  const { baseline: file, update = false, routes = [] } = flags;
  if (file === undefined && update) throw new Error('--update needs --baseline FILE, the file to write.');
  if (file === undefined) return undefined;
  const pages = await explained(`Could not read the baseline ${file}`, async () => {
    if (!existsSync(file) && update) return [];
    if (!existsSync(file)) throw new Error('There is no such file. Write it with --update.');
    requireFile(file);
    return readBaseline(await openAsBlob(file));
  });
  if (update) await requireWritable(file);
  return { file, update, pages, routes };
}

function lacksKnownEntries({ pages, routes }: Baseline, offer: Offer): boolean {
  const keysOf = (page?: BaselinePage): string[] => [...(page?.tools ?? []), ...(page?.resources ?? [])].map(entryKey);
  const offered = new Set(keysOf(pageOf(offer)));
  return keysOf(findPage(pages, offer.url, routes)).some((key) => !offered.has(key));
}

/** The pages of a target, unless it is not fit to be compared or written. */
function seenIn(result: Checked, baseline: Baseline): Seen[] {
  const { offers = [], problem, empty, failures, notes } = result;
  if (problem) return [];
  const mayBeSignedOut = result.hasSignInForm && !empty && failures.length === 0;
  if (mayBeSignedOut && offers.some((offer) => lacksKnownEntries(baseline, offer))) {
    const detail = `It shows a login form, and lacks tools or resources that it had: ${SIGN_IN}. If that is meant, delete its entry from ${baseline.file}.`;
    failures.push({ kind: 'sign-in', detail });
  }
  if (failures.length === 0 && !(empty && baseline.update)) return offers.map((offer) => ({ ...offer, result }));
  notes.push(`Not ${baseline.update ? 'written to' : 'compared with'} ${baseline.file}.`);
  return [];
}

function compare({ result, ...offer }: Seen, page: BaselinePage | undefined, file: string): void {
  if (page) {
    result.findings.push(...changesSince(page, offer).map(findingItem));
    result.notes.push(`Compared with ${page.page} in ${file}.`);
  } else {
    const detail = `${pageName(offer.url)} was not compared. Add it to ${file} with --update, or list its route in the config’s routes.`;
    result.failures.push({ kind: 'not-in-baseline', detail });
  }
}

/** Pages that were not checked stay as they are. The first page of a route is written, and the others must match it. */
async function write({ file, routes, pages: before }: Baseline, all: Seen[]): Promise<void> {
  const pages = new Map(before.map((page) => [page.page, page]));
  const nameOf = ({ url }: Seen): string => routeOf(routes, pageName(url)) ?? pageName(url);
  const originOf = ({ url }: Seen): string => URL.parse(url)?.origin ?? '';
  const routesWritten = new Map<string, BaselinePage>();
  for (const seen of all) {
    const [route, name, origin] = [routeOf(routes, pageName(seen.url)), nameOf(seen), originOf(seen)];
    const needsHost =
      pages.has(origin + name) || all.some((other) => originOf(other) !== origin && nameOf(other) === name);
    const host = needsHost ? origin : '';
    const first = routesWritten.get(host + name);
    if (first) {
      compare(seen, first, file);
      continue;
    }
    const { tools, resources } = pageOf(seen);
    const page: BaselinePage = { page: host + name, route: route ? true : undefined, tools, resources };
    if (route) {
      for (const [old, entry] of pages) {
        if (!entry.route && old.startsWith(host) && routeOf(routes, old.slice(host.length)) === route)
          pages.delete(old);
      }
      routesWritten.set(page.page, page);
    }
    pages.set(page.page, page);
    seen.result.notes.push(`Wrote ${page.page} to ${file}.`);
  }
  if (all.length > 0) await writeWhole(file, writeBaseline([...pages.values()]));
}

/** Compares what each target offers with the file, or writes it there. */
export async function applyBaseline(baseline: Baseline, results: Checked[]): Promise<void> {
  const seen = results.flatMap((result) => seenIn(result, baseline));
  if (baseline.update) return write(baseline, seen);
  for (const each of seen) compare(each, findPage(baseline.pages, each.url, baseline.routes), baseline.file);
}
