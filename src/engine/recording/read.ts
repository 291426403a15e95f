import * as v from 'valibot';
import { scanValue, TEXT_DEPTH } from '../../common/json-syntax.ts';
import { isRecord, parseJson } from '../../common/json.ts';
import { formatNumber, megabytes } from '../../common/text.ts';
import { attempt } from '../../common/within.ts';
import { gapEvent } from '../../events/digest.ts';
import { eventBody, type LogEvent, schemasByType } from '../../events/events.ts';
import { text } from '../../events/values.ts';
import { auditorOf } from '../audit/auditor.ts';
import { EventLog } from '../log/event-log.ts';
import { FILE_BYTES, FORMAT, type Header, header as headerSchema, VERSION } from './format.ts';
import { type Job, Slices } from './slices.ts';

/** Damaged lines past this many are counted, and not described. */
const DESCRIBED_LINES = 3;
/** A file with this many damaged lines in a row has stopped being a recording. */
const DAMAGED_RUN = 1000;
const CHUNK_BYTES = 1024 * 1024;
/** More than any one event can take up. The rest of a longer line is not held, so it reads as damaged. */
const LINE_LENGTH = 64 * 1024 * 1024;
/** Enough of a file's start to tell what it is. */
const OPENING_LENGTH = 4096;
const HEADER_START = `{"format":"${FORMAT}"`;

const place = v.object({ id: v.pipe(v.number(), v.safeInteger()), doc: text });
const schemas = schemasByType(eventBody);

export interface Recording {
  /** `missing` includes what this file has lost. */
  header: Header;
  log: EventLog;
  /** What is wrong with the file, in sentences. Empty for a whole one. */
  problems: string[];
}

/** What a foreign file is, going by how it starts. The first match wins. */
const FOREIGN: [RegExp, string][] = [
  [/^(PK\p{Cc}{2}|\p{Cc}\ufffd\p{Cc})/u, 'It is a compressed archive. Unpack it, and import the .jsonl file inside.'],
  [/^(\ufffd\ufffd|.?\0.\0)/, 'It is not UTF-8 text. If an editor or a shell saved it as UTF-16, save it as UTF-8.'],
  [/[\0\ufffd]/, 'It is not a text file.'],
  [/^\{\s*"log"\s*:/, 'It looks like a HAR file, which the Network panel opens.'],
  [/^\{"id":-?\d+,"doc":/, 'It holds events, but the header that belongs on its first line is missing.'],
  [/"jsonrpc"\s*:/, 'It looks like MCP messages. To check those, open Protocol and choose “Check a message”.'],
  [/^</, 'It looks like HTML or XML. If it was downloaded, the link may have led to a page about the file.'],
];

/** Why a file that starts with this text has no header. */
function refusal(start: string): string {
  const opening = start.slice(0, OPENING_LENGTH);
  const isOurs = opening.includes(`"${FORMAT}"`) && /^[[{]/.test(opening);
  const isCut = isOurs ? !/[\r\n]|\}$/.test(opening) : HEADER_START.startsWith(opening) && opening.length > 1;
  if (isCut) return 'The recording is truncated inside its first line, so it holds no events.';
  if (isOurs)
    return 'The recording has been reformatted, or its first line is damaged. It needs one JSON object on each line.';
  if (opening.includes(HEADER_START))
    return 'There is other text before the recording, such as a comment or a code fence. Delete all before {"format".';
  const cause = FOREIGN.find(([pattern]) => pattern.test(opening))?.[1];
  return `This is not a WebMCP Lens recording. ${cause ?? `Its first line does not have "format":"${FORMAT}".`}`;
}

function readHeader(line: string, start: string): Header {
  const value = parseJson(line);
  if (!isRecord(value) || value['format'] !== FORMAT) throw new Error(refusal(start));
  const { version } = value;
  if (typeof version === 'number' && version > VERSION) {
    throw new Error(
      `This recording is in format version ${version}, from a newer WebMCP Lens. This one reads up to version ${VERSION}: update the extension to open it.`,
    );
  }
  const result = v.safeParse(headerSchema, value);
  if (result.success) return result.output;
  throw new Error(`The recording’s first line is damaged: “${v.getDotPath(result.issues[0])}” is missing or wrong.`);
}

/** Each line, and whether it is the last, which has no line end. */
async function* linesOf(file: Blob): AsyncGenerator<[string, isUnended: boolean]> {
  const decoder = new TextDecoder();
  let rest = '';
  let afterReturn = false;
  for (let start = 0; start < file.size; start += CHUNK_BYTES) {
    const text = decoder.decode(await file.slice(start, start + CHUNK_BYTES).arrayBuffer(), { stream: true });
    const lines = text.slice(afterReturn && text.startsWith('\n') ? 1 : 0).split(/\r\n?|\n/);
    afterReturn = text.endsWith('\r');
    lines[0] = rest.length > LINE_LENGTH ? rest : rest + lines[0];
    rest = lines.pop() ?? '';
    for (const line of lines) yield [line, false];
  }
  yield [rest + decoder.decode(), true];
}

/** Looks at the text alone, so that nothing is built from a line that is past the limit. */
function refuseIfTooDeep(line: string, number: number): void {
  if (scanValue(line, 0).tooDeepAt === undefined) return;
  throw new Error(`Line ${formatNumber(number)} is nested more than ${TEXT_DEPTH} levels deep, which is the limit.`);
}

/** The event on a line, or what is wrong with it. */
function eventOn(line: string): LogEvent | string {
  if (line.includes('\ufffd')) return 'is not UTF-8 text';
  const value = attempt((): unknown => JSON.parse(line));
  if (value === undefined) return 'is not JSON';
  if (!isRecord(value) || typeof value['type'] !== 'string') return 'is not an event';
  const schema = schemas.get(value['type']);
  if (!schema) return 'has an event type that this release does not know';
  const [body, where] = [v.safeParse(schema, value), v.safeParse(place, value)];
  if (body.success && where.success) return Object.assign(body.output, where.output);
  const issue = body.issues?.[0] ?? where.issues?.[0];
  return `has a missing or wrong “${issue && v.getDotPath(issue)}”`;
}

/** Takes the lines after the header, and keeps account of those that it cannot use. */
class Body {
  /** Why the rest of the file is not read. */
  stopped: string | undefined;
  readonly #log = new EventLog();
  readonly #ids = new Set<number>();
  readonly #described: string[] = [];
  #events = 0;
  #damaged = 0;
  #run = 0;
  #endsMidLine = false;

  constructor(private readonly header: Header) {
    // A file may hold more than a log does.
    auditorOf(this.#log);
  }

  take(line: string, number: number, isUnended: boolean): void {
    const event = eventOn(line);
    const isExpected = this.header.streamed === true || this.#events + this.#damaged < this.header.events;
    if (typeof event !== 'string' && !this.#ids.has(event.id)) {
      this.#events += 1;
      this.#run = 0;
      this.#append(event);
    } else if (line.startsWith(HEADER_START)) {
      this.stopped = `Another recording starts on line ${formatNumber(number)}. Only the first was opened.`;
    } else if (isUnended && isExpected && parseJson(line) === undefined) {
      this.#endsMidLine = true;
    } else this.#skip(number, typeof event === 'string' ? event : 'repeats an earlier event’s id');
  }

  finish(): Recording {
    const { events, taps = [], missing: inherited = 0 } = this.header;
    const counted = taps.reduce((sum, tap) => sum + tap.events, events);
    // The first release's tap counted an event only once it was written.
    const promised = Math.max(counted, this.#endsMidLine ? this.#events + this.#damaged + 1 : 0);
    const lost = Math.max(promised - this.#events - this.#damaged, 0);
    const problems: string[] = [];
    if (lost > 0) {
      const how = this.#endsMidLine ? 'it ends in the middle of a line' : 'lines are missing';
      const held = `${formatNumber(this.#events)} of its ${formatNumber(promised)} events`;
      problems.push(`The file is truncated: ${how}. It was opened as far as it goes, with ${held}.`);
    }
    if (this.#damaged > 0) {
      const count = this.#damaged === 1 ? '1 damaged line was' : `${formatNumber(this.#damaged)} damaged lines were`;
      const more = this.#damaged > DESCRIBED_LINES ? ', and so on' : '';
      problems.push(`${count} skipped: ${this.#described.join(', ')}${more}.`);
    }
    if (this.stopped) problems.push(this.stopped);
    if (inherited > 0)
      problems.push(`It was made from a truncated file, which had lost ${formatNumber(inherited)} events.`);
    return { header: { ...this.header, missing: inherited + lost || undefined }, log: this.#log, problems };
  }

  #append(event: LogEvent): void {
    this.#ids.add(event.id);
    // The first release's files say so only in the header.
    if (event.type === 'mcp' && this.header.shared) event.payload.shared = true;
    this.#log.append(event);
  }

  /** Leaves a gap row in the line's place. Its id is negative, so no later event has it. */
  #skip(number: number, fault: string): void {
    if (++this.#damaged <= DESCRIBED_LINES) this.#described.push(`line ${formatNumber(number)} ${fault}`);
    if (++this.#run >= DAMAGED_RUN) this.stopped = `Reading stopped at line ${formatNumber(number)}.`;
    let id = -number;
    while (this.#ids.has(id)) id--;
    const { doc = '', time = 0 } = this.#log.events.at(-1) ?? {};
    this.#append({ id, doc, ...gapEvent('invalid', time, 1) });
  }
}

/** Opens a recording as far as it goes. Throws, with the cause, if it cannot be opened at all. */
export async function readRecording(file: Blob, job: Job = {}): Promise<Recording> {
  const [size, limit] = [file.size, FILE_BYTES].map(megabytes);
  if (file.size > FILE_BYTES) throw new Error(`The file is ${size}, and the limit for a recording is ${limit}.`);
  const start = (await file.slice(0, CHUNK_BYTES).text()).trim();
  // A foreign file may be one enormous line, whose end is not worth waiting for.
  if (start && !start.includes(FORMAT)) {
    refuseIfTooDeep(start.split('\n', 1).join(), 1);
    throw new Error(refusal(start));
  }
  const slices = new Slices(job);
  let body: Body | undefined;
  let [number, read] = [0, 0];
  for await (const [untrimmed, isUnended] of linesOf(file)) {
    const line = untrimmed.trim();
    number += 1;
    read += untrimmed.length + 1;
    if (slices.isDue) await slices.rest(read / file.size);
    if (line === '') continue;
    refuseIfTooDeep(line, number);
    if (body) body.take(line, number, isUnended);
    else body = new Body(readHeader(line, start || line));
    if (body.stopped) break;
  }
  if (!body) throw new Error('The file is empty.');
  return body.finish();
}
