import { changesSince } from '../../src/engine/audit/baseline/changes.ts';
import { type BaselinePage, readBaseline } from '../../src/engine/audit/baseline/format.ts';
import { findPage, pageOf, recordedOffers } from '../../src/engine/audit/baseline/pages.ts';
import { FORMAT } from '../../src/engine/recording/format.ts';
import { readRecording } from '../../src/engine/recording/read.ts';
import type { OpenedBaseline } from './audit.ts';

/** Enough of a file to hold a recording's format, whatever blank lines come first. */
const START_BYTES = 4096;

async function pagesIn(file: Blob): Promise<BaselinePage[]> {
  const start = await file.slice(0, START_BYTES).text();
  if (!start.includes(`"${FORMAT}"`)) return readBaseline(file);
  const { header, log, problems } = await readRecording(file);
  if (header.shared) throw new Error('It was exported for sharing, so its definitions are only placeholders.');
  // A tool on a line that was lost would be reported as new.
  if (problems.length > 0) throw new Error(problems.join(' '));
  const offers = recordedOffers(log.events);
  if (offers.length === 0) throw new Error('The recording has no tools and no resources.');
  return offers.map(pageOf);
}

/** Reads a baseline's file, or a recording. */
export async function readBaselineFile(file: Blob): Promise<OpenedBaseline['compare']> {
  const pages = await pagesIn(file);
  return (offer) => {
    // Whoever chose a file of one page means that page.
    const page = findPage(pages, offer.url) ?? (pages.length === 1 ? pages[0] : undefined);
    return { page: page?.page, findings: changesSince(page, offer) };
  };
}
