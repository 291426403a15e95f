import { scanValue } from '../../../common/json-syntax.ts';
import { parseJson } from '../../../common/json.ts';
import { clip } from '../../../common/text.ts';
import { error, type Fault, isError, TEXT_ERRORS, warning } from '../faults.ts';
import { headerFaultsOf } from '../rules/http.ts';
import type { FramedJson, HttpFacts, HttpHead, Unframed } from '../types.ts';
import { readClientLog } from './client-log.ts';
import { BARE_PROMPT, COMMAND, endOfCommand, promptOf, readCommand, type ShellCommand } from './command.ts';
import { leftoverFault, tooDeep } from './decode.ts';

const SPACE = /[\s\u200b]*/y;
const LINE = /[^\r\n]*/y;
const START_LINE = /^(?:[<>] )?(?:HTTP\/[\d.]+ +(\d{3})\b|[A-Z]+ \S+ HTTP\/[\d.]+\s*$)/;
const HEADER = /^(?:[<>] )?([\w.-]+):(.*)$/;
/** The indented lines that carry on a folded header. One that opens with a bracket is the body. */
const FOLDS = /(?:(?:\r\n?|\n)[ \t]+[^\s{[][^\r\n]*){0,50}/y;
/** Headers copied without their status line, as DevTools gives them for HTTP/2. */
const BARE_HEAD = /^\s*(?:[\w.-]+: .*\r?\n){0,50}content-type: (?:application\/json|text\/event-stream)/i;
const FIELD = /^(data|event|id|retry|)(?::|(?<=\w)$)/;
// A log line can look like framing, such as "event: started" or "* done". These show that the framing is really there.
const HAS_STREAM = /^[ \t\ufeff]*(?:data:|event: *endpoint|(?:< )?content-type: *text\/event-stream)/im;
const HAS_TERMINAL = /^[ \t\ufeff]*(?:(?:< )?HTTP\/\d|% Total |\* +Trying )/m;
/** What `curl -v` says of its own work, and its progress meter. */
const TERMINAL =
  /^(?:\* |\*\s*$|Note: |Warning: |[<>]\s*$|[{}] \[\d+ bytes data\]|% Total |Dload +Upload |\d+ [^:]*[\d-]:[\d-]{2}:[\d-]{2} |(?:real|user|sys)\s+\d)/;
/** curl has given up. With `-sv` it says so only in the second way. */
const CURL_ERROR = /^(?:curl: \(\d+\)|\* (?:Failed to connect|Could not resolve))/;
/** By curl's exit codes: no such proxy or host, refused, or no secure connection. */
const NOT_CONNECTED = /^(?:curl: \((?:5|6|7|35|60)\)|\* )/;
/** A comment or an assignment, as a script has them, with no prompt. */
const SCRIPT_LINE = /^(?:#|(?:export +)?[A-Z_][A-Z\d_]*=)/;
/** A line that opens with a bracket may be a log line, such as "[info] started". */
const VALUE = /^(?:\{(?! \[\d+ bytes)|"|\[\s*(?:[[\]{"]|$)|\[[\d\s,.-]*(?:\]\s*)?$)/;
const MESSAGE_START = /\{\s*"(?:jsonrpc|id|method|result|error|params)"/;
/** Every kind of line shows itself this early, and a short text keeps the patterns quick. */
const OPENING = 200;
/** Anything shorter is sure to be invalid, so it counts towards the limit on errors. */
const SHORTEST_MESSAGE = '{"jsonrpc":"2.0"}'.length;

function factsOf(head: HttpHead, json: string): HttpFacts {
  if (!head.isWholeRequest) return head;
  return { headerFaults: headerFaultsOf(parseJson(json), (name) => head.headers.get(name)) };
}

class Reader {
  readonly found: Unframed = { chunks: [], framing: new Set(), heads: [], faults: [] };
  readonly #hasStream: boolean;
  readonly #hasTerminal: boolean;
  #at = 0;
  #lineEnd = -1;
  #errors = 0;
  /** Header lines may follow, until the body begins. */
  #inHead = false;
  /** A run of lines that are not JSON is one fault. */
  #inNoise = false;
  /** Counts the commands and HTTP requests. What follows one is its reply. */
  #stream: number | undefined;
  #head: HttpHead | undefined;
  /** What a head says is judged with the first message below it. */
  #judgedHead: HttpHead | undefined;
  /** The latest request's `MCP-Protocol-Version`, which holds for its response too. */
  #version: string | undefined;
  /** The latest command that may send a message, until another command follows. */
  #command: ShellCommand | undefined;
  /** Something has come back to that command. */
  #hasReply = false;
  readonly #prompt: string | undefined;

  constructor(private readonly text: string) {
    const command = COMMAND.exec(text);
    const opensWithPrompt = promptOf(text.trimStart().slice(0, OPENING), undefined) !== undefined;
    this.#prompt = command?.[1];
    this.#hasTerminal = HAS_TERMINAL.test(text) || command !== null || opensWithPrompt;
    // A stream that has only opened may hold nothing but comments.
    this.#hasStream = HAS_STREAM.test(text) || (this.#hasTerminal ? /^:/m : /^\s*:[^{]*$/).test(text);
  }

  read(): void {
    if (this.text.startsWith('\ufeff')) {
      this.found.framing.add('bom');
      const fix = 'If the sender wrote it, save or send UTF-8 without one: JSON.parse refuses it.';
      this.#fault(warning('bom', [], 'The text starts with a byte order mark', fix));
    }
    if (BARE_HEAD.test(this.text)) this.#openHead();
    else if (this.#prompt !== undefined) this.#skipOtherOutput();
    while (!this.#isFull() && this.#skipSpace() < this.text.length) {
      const wasInNoise = this.#inNoise;
      this.#inNoise = false;
      if (VALUE.test(this.text.slice(this.#at, this.#at + OPENING)))
        this.#at = this.#take(this.text, this.#at, 0, 'json');
      else this.#readLine(this.#restOfLine(), wasInNoise);
    }
  }

  #isFull(): boolean {
    return (this.found.stopped = this.#errors >= TEXT_ERRORS);
  }

  /** A long line may be come back to many times, so its end is remembered. */
  #restOfLine(): string {
    if (this.#lineEnd < this.#at) this.#lineEnd = this.#at + this.#match(LINE).length;
    return this.text.slice(this.#at, this.#lineEnd);
  }

  #match(pattern: RegExp): string {
    pattern.lastIndex = this.#at;
    return pattern.exec(this.text)?.[0] ?? '';
  }

  #skipSpace(): number {
    const space = this.#match(SPACE);
    if (this.#at > 0 && this.#inHead && /\n[^\n]*\n|\r[^\r]*\r/.test(space)) this.#inHead = false;
    return (this.#at += space.length);
  }

  #fault(fault: Fault, offset = this.#at): void {
    this.found.faults.push({ ...fault, offset });
    if (isError(fault)) this.#errors += 1;
  }

  /** Takes the value at `from` in `text`, which starts at `base` in the pasted text. Returns where it ends. */
  #take(text: string, from: number, base: number, body: HttpHead['body']): number {
    const { end, tooDeepAt } = scanValue(text, from);
    this.#inHead = false;
    this.#hasReply = true;
    if (tooDeepAt !== undefined) {
      this.#fault(tooDeep(0), base + tooDeepAt);
      this.#at = this.text.length;
      return text.length;
    }
    if (end - from < SHORTEST_MESSAGE) this.#errors += 1;
    const head = this.#head;
    if (head?.status !== undefined) head.body ??= body;
    this.#add({ json: text.slice(from, end), start: base + from });
    return end;
  }

  #add(chunk: Omit<FramedJson, 'connection'>): void {
    const head = this.#head;
    const version = head?.headers.get('mcp-protocol-version') ?? this.#version;
    const http = head && head !== this.#judgedHead ? factsOf(head, chunk.json) : undefined;
    this.#judgedHead = head;
    this.found.chunks.push({ ...chunk, connection: 'text', http, version, stream: this.#stream });
  }

  #readLine(line: string, wasInNoise: boolean): void {
    const { framing } = this.found;
    const opening = line.slice(0, OPENING);
    const startLine = START_LINE.exec(opening);
    const header = this.#inHead ? HEADER.exec(opening) : null;
    if (this.#hasStream && FIELD.test(opening)) return this.#readEvent();
    if (header && !startLine) return this.#readHeader(line, header[1] ?? '', header[2] ?? '');
    const prompt = this.#hasTerminal ? COMMAND.exec(opening)?.[0] : undefined;
    if (prompt !== undefined) return this.#readCommand(this.#at + prompt.length);
    const otherPrompt = this.#hasTerminal ? promptOf(opening, this.#prompt) : undefined;
    if (otherPrompt !== undefined) return this.#skipOtherCommand(this.#at + otherPrompt.length);
    if (startLine) this.#openHead(startLine);
    else if (/^(?:```|~~~)[\w-]*\s*$/.test(opening)) framing.add('fence');
    else if (CURL_ERROR.test(opening)) this.#curlFailed(line);
    else if (this.#readWriteOut(opening) || this.#belongsToTerminal(opening)) framing.add('terminal');
    else if (!this.#belongsToHttp(opening)) return this.#readNoise(line, wasInNoise);
    if (BARE_PROMPT.test(opening) && /[$%❯➜]/.test(opening) && this.#command?.showsReply) this.#neverAnswered();
    this.#at += line.length;
  }

  #curlFailed(line: string): void {
    const found = `Found: ${clip(line, 120)}`;
    // What stands above may be the request, as in a here-document.
    if (NOT_CONNECTED.test(line) && this.found.faults.at(-1)?.rule !== 'no-reply') this.#hasReply = false;
    if (!this.#hasReply || NOT_CONNECTED.test(line)) return this.#neverAnswered(found);
    const fix = 'Unless you stopped an open stream, the reply is missing or cut short.';
    this.#fault(warning('curl', [], 'curl reported an error', fix, found));
  }

  /** The command has ended. If nothing came back, its request is not ok. */
  #neverAnswered(detail?: string): void {
    if (this.#hasReply) return;
    const fix = 'Check that the server is running at this address. With -sS, curl says why it failed.';
    this.#fault(error('no-reply', [], 'The request got no HTTP response', fix, detail));
    this.#hasReply = true;
  }

  /** Takes a line that curl's `-w` printed. */
  #readWriteOut(line: string): boolean {
    const lines = this.#command?.writeOut ?? [];
    const found = lines[0]?.exec(line);
    if (!found) return false;
    lines.shift();
    const status = Number(found[1]);
    if (status === 0) this.#neverAnswered('curl gave the status 000.');
    else if (status && !this.#hasReply && this.#command?.showsReply) this.#openHead([line, found[1] ?? '']);
    this.#hasReply = true;
    return true;
  }

  /** A command such as `export` or `cd`. */
  #skipOtherCommand(start: number): void {
    this.found.framing.add('terminal');
    if (this.#command?.showsReply) this.#neverAnswered();
    if (this.#command) this.#openRequest(undefined);
    this.#command = undefined;
    this.#inHead = false;
    // An apostrophe in a comment opens no quote.
    this.#at = this.text[start] === '#' ? this.#lineEnd : (endOfCommand(this.text, start) ?? this.#lineEnd);
    this.#skipOtherOutput();
  }

  /** Skips to the next command, unless there are messages before it: then the lines among them are a server's. */
  #skipOtherOutput(): void {
    const lines = /[^\r\n]+/g;
    lines.lastIndex = this.#at;
    for (let line; (line = lines.exec(this.text));) {
      const opening = line[0].slice(0, OPENING);
      if (COMMAND.test(opening) || promptOf(opening, this.#prompt)) return void (this.#at = line.index);
      if (line[0].includes('jsonrpc') || MESSAGE_START.test(line[0]) || START_LINE.test(opening)) return;
    }
    this.#at = this.text.length;
  }

  #belongsToTerminal(line: string): boolean {
    if (line.trimEnd() === this.#command?.terminator) return true;
    // In a stdio server's output, a line such as PORT=3000 may be the server's.
    const next = this.text.slice(this.#lineEnd, this.#lineEnd + OPENING).trimStart();
    const isInOutput = this.#command && !this.#command.head && VALUE.test(next);
    if (this.#hasTerminal && SCRIPT_LINE.test(line) && !isInOutput) return true;
    // A lone ">" or "#" could be anything. zsh marks output that has no final line break with a percent sign.
    return this.#hasTerminal
      ? TERMINAL.test(line) || BARE_PROMPT.test(line)
      : /[@%]/.test(line) && BARE_PROMPT.test(line);
  }

  #openHead([line, status]: string[] = []): void {
    this.found.framing.add('http');
    const head: HttpHead = { headers: new Map(), status: status ? Number(status) : undefined };
    const asked = this.#head?.status === undefined ? this.#head : undefined;
    if (status && asked) this.#version = asked.headers.get('mcp-protocol-version');
    // What curl -v shows of a request belongs to the command above it.
    if (line && !status && !line.startsWith('>')) this.#openRequest(Object.assign(head, { isWholeRequest: true }));
    this.found.heads.push((this.#head = head));
    this.#inHead = true;
    this.#hasReply ||= status !== undefined;
  }

  #openRequest(head: HttpHead | undefined): void {
    this.#stream = (this.#stream ?? 0) + 1;
    this.#head = head;
    this.#version = undefined;
    this.#hasReply = false;
  }

  /** The size of a chunk, as `curl --raw` shows it, or the word that some servers send with a 202. */
  #belongsToHttp(line: string): boolean {
    const { status, headers } = this.#head ?? {};
    const chunked = headers?.get('transfer-encoding') === 'chunked';
    return (chunked && /^[\da-f]{1,8}$/i.test(line)) || (status === 202 && /^accepted%?\s*$/i.test(line));
  }

  #readHeader(line: string, name: string, start: string): void {
    // Where the whole text was pasted indented, the next indented line is another header.
    const isIndented = /[ \t]/.test(this.text.charAt(this.#at - 1));
    this.#at += line.length;
    const folds = isIndented ? '' : this.#match(FOLDS);
    this.#at += folds.length;
    const value = (start + folds).replace(/\s+/g, ' ').trim();
    this.#head?.headers.set(name.toLowerCase(), value);
    if (this.#head && name.toLowerCase() === 'content-type') this.#head.contentType = clip(value, 80);
  }

  #readCommand(start: number): void {
    const { end, head, bodies, fault } = (this.#command = readCommand(this.text, start));
    this.found.framing.add('terminal');
    this.#openRequest(head);
    if (fault) this.#fault(fault, start);
    for (const body of bodies) this.#add({ ...body, direction: 'client-to-server' });
    this.#inHead = false;
    this.#at = end;
  }

  #readNoise(line: string, wasInNoise: boolean): void {
    if (/^<(?:!doctype|html|head|body|\?xml)/i.test(line)) {
      const fix = 'Check the URL and the sign-in: a web page, an error page or a proxy answered.';
      this.#fault(error('html', [], 'This is a web page, not an MCP message', fix));
      this.#at = this.text.length;
      return;
    }
    // A logger's prefix is a fault, and the message after it is still read.
    const message = line.search(MESSAGE_START);
    const noise = message > 0 ? line.slice(0, message) : line;
    if (!wasInNoise) {
      const fix = this.#head
        ? 'Remove it. If the server sent it, see what the HTTP status says: MCP is answered with JSON or events.'
        : 'Remove it. If a stdio server printed it, log to stderr: stdout carries only messages.';
      const fault = error('not-json', [], 'This text is not a JSON message', fix, `Found: ${clip(noise, 80)}`);
      this.#fault((this.found.chunks.length > 0 && leftoverFault(noise)) || fault);
    }
    this.#inNoise = this.#hasReply = true;
    this.#at += noise.length;
  }

  /** Reads fields up to a blank line, which ends an event. */
  #readEvent(): void {
    this.found.framing.add('event-stream');
    this.#inHead = false;
    this.#hasReply = true;
    const start = this.#at;
    let name: string | undefined;
    let data = '';
    for (;;) {
      const line = this.#restOfLine();
      const known = FIELD.exec(line.trimStart())?.[1];
      const field = known ?? /^([\w-]{1,40}):/.exec(line)?.[1];
      if (field === undefined || (field === 'event' && name !== undefined)) break;
      if (known === undefined && this.found.faults.length < TEXT_ERRORS) {
        const fix = 'Use data, event, id or retry. Clients skip any other field.';
        this.#fault(warning('event-field', [], 'An event has an unknown field', fix, `Found: ${clip(line, 80)}`));
      }
      const valueAt = line.indexOf(':') + 1 || line.length;
      if (field === 'event') name = line.slice(valueAt).trim();
      const kept = field === 'data' ? line.slice(valueAt) : '';
      const lineBreak = this.text.startsWith('\r\n', this.#at + line.length) ? '\r\n' : '\n';
      data += kept.padStart(line.length) + lineBreak;
      this.#at += line.length + lineBreak.length;
    }
    const isEnded = this.#at < this.text.length && this.#restOfLine() === '';
    if (!name || name === 'message') return this.#takeData(data, start, isEnded);
    // Other events, such as endpoint and ping, carry no message.
    if (!data.includes('"jsonrpc"')) return;
    const fix = 'Name the event "message", or give it no name. Clients skip any other.';
    this.#fault(warning('event-name', [], 'A message is in an event of another name', fix), start);
    this.#takeData(data, start, isEnded);
  }

  /** Where no blank line ends the event, the blank lines may all have been lost in copying. */
  #takeData(data: string, start: number, isEnded: boolean): void {
    const visible = /\S/g;
    for (let count = 0, next = visible.exec(data); next && !this.#isFull(); count++, next = visible.exec(data)) {
      if (!'{["'.includes(next[0]) || data.startsWith('[DONE]', next.index)) {
        const fix = 'Send one JSON-RPC message as the data of each event.';
        const found = `Found: ${clip(data.slice(next.index).trim(), 80)}`;
        const leftover = count > 0 ? leftoverFault(data.slice(next.index)) : undefined;
        const fault = leftover ?? error('not-json', [], "An event's data is not JSON", fix, found);
        return this.#fault(fault, start + next.index);
      }
      if (count === 1) {
        const fix = 'End each event with a blank line. A client joins the data lines, and cannot parse them.';
        const fault = (isEnded ? error : warning)('event-unended', [], 'Two messages share one event', fix);
        this.#fault(fault, start + next.index);
      }
      visible.lastIndex = this.#take(data, next.index, start, 'events');
    }
  }
}

/** Finds the JSON texts in whatever was copied, and says what was around them. */
export function unframe(text: string): Unframed {
  const log = readClientLog(text);
  if (log) return log;
  const reader = new Reader(text);
  reader.read();
  const { chunks, framing } = reader.found;
  if (chunks.length > 1 && !framing.has('event-stream') && !framing.has('http') && !framing.has('terminal')) {
    const isOwnLine = ({ json, start }: FramedJson, index: number): boolean =>
      !/[\r\n]/.test(json.trimEnd()) && (index === 0 || /[\r\n]/.test(text.slice(chunks[index - 1]?.start, start)));
    framing.add(chunks.every(isOwnLine) ? 'json-lines' : 'several');
  }
  return reader.found;
}
