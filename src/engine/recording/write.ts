import { spellOutInJson } from '../../common/escapes.ts';
import type { LogEvent } from '../../events/events.ts';
import { auditorOf } from '../audit/auditor.ts';
import { tableEvents } from '../audit/findings.ts';
import type { EventLog } from '../log/event-log.ts';
import { type About, FORMAT, type Header, VERSION } from './format.ts';
import { type Job, Slices } from './slices.ts';

/** Text is handed to the Blob in pieces of about this many characters, so the file is never one string. */
const PIECE_LENGTH = 1024 * 1024;

/** Editors take U+2028 and its kin for line ends, and the reader takes a bare U+FFFD for a damaged byte. */
export function recordingLine(value: object): string {
  return `${spellOutInJson(JSON.stringify(value), /[\u0085\u2028\u2029\ufffd]/g)}\n`;
}

/** The `//user:password@` of an address in any of an event's members. In a captured value, the quotes would be escaped. */
const LOGIN = /":"(?:blob:)?https?:(\/\/[^/?#"]*@)/g;

/** A site's login is in every script's address and every stack. `logins` gathers those seen so far. */
function withoutLogins(line: string, logins: Set<string>): string {
  for (const [, login = ''] of line.matchAll(LOGIN)) logins.add(login);
  return [...logins].reduce((text, login) => text.replaceAll(login, '//'), line);
}

/** A copy of a log's events. Where those cannot prove all that was found, its table of findings follows them. */
export async function eventsToSave(log: EventLog, withTable = log.hasForgotten, job: Job = {}): Promise<LogEvent[]> {
  if (!withTable || log.model.isAudited) return [...log.events];
  const slices = new Slices(job);
  while (!auditorOf(log).advance(() => slices.isDue)) await slices.rest(0);
  return log.events.concat(tableEvents(log));
}

/** Writes a recording. `events` must not grow meanwhile, so take those of a live log from `eventsToSave`. */
export async function writeRecording(events: readonly LogEvent[], about: About, job: Job = {}): Promise<Blob> {
  const header: Header = { format: FORMAT, version: VERSION, ...about, events: events.length };
  const pieces: Blob[] = [];
  let piece = recordingLine(header);
  const logins = new Set<string>();
  await new Slices(job).map(events, ({ id, doc, type, time, ...fields }) => {
    piece += withoutLogins(recordingLine({ id, doc, type, time, ...fields }), logins);
    if (piece.length < PIECE_LENGTH) return;
    pieces.push(new Blob([piece]));
    piece = '';
  });
  return new Blob([...pieces, piece], { type: 'application/x-ndjson' });
}

/** Such as `webmcp-shop.example-2026-03-01T09-30-00.jsonl`. A shared file does not name its host. */
export function fileNameOf(pageUrl: string | undefined, { exportedAt, shared }: About): string {
  const host = !shared && pageUrl && URL.canParse(pageUrl) ? new URL(pageUrl).hostname.replace(/[^\w.-]/g, '') : '';
  const time = new Date(exportedAt).toISOString().slice(0, 19).replaceAll(':', '-');
  return `${['webmcp', host, time, shared && 'shared'].filter(Boolean).join('-')}.jsonl`;
}
