// The log files of MCP clients, such as Claude Desktop and VS Code.
import { scanValue } from '../../../common/json-syntax.ts';
import { clip } from '../../../common/text.ts';
import { TEXT_ERRORS, warning } from '../faults.ts';
import type { Unframed } from '../types.ts';
import { idAndMethodOf, standIn } from './scan.ts';

/** A time, then the server's name and the level in brackets. An excerpt may have lost any of them. */
const PREFIX = String.raw`^[ \t\ufeff]*(?:\d[\d:.,TZ+ -]{7,34})?(?:\[[^\]\r\n]{1,100}\] ){0,3}?`;
const SENDER = String.raw`(?:(Message from client:|\[editor -> server\]|\[Client Says\])|Message from server:|\[server -> editor\]|\[Server Says\]) *`;
const MESSAGE = new RegExp(PREFIX + SENDER, 'm');
const SERVER = /^[^[]{0,40}\[([^\]]{1,100})\] \[(?:debug|info|warn|error)\]/;
const RESTART = /\] (?:Initializing server\.\.\.|Starting server )/;
const UNREADABLE = /\[warning\] Failed to parse message: |\[error\] Unexpected (?:token|non-whitespace).* JSON/;
const SHORTENED = /\[\d+ chars truncated\]/;

/** The messages in a client's log, or undefined if the text is none. Its other lines are the client's own business. */
export function readClientLog(text: string): Unframed | undefined {
  if (!MESSAGE.test(text.replaceAll('\u00a0', ' '))) return undefined;
  const found: Unframed = { chunks: [], framing: new Set(['log']), heads: [], faults: [] };
  const starts = new Map<string, number>();
  for (const { 0: line, index } of text.matchAll(/[^\r\n]+/g)) {
    // A log that was copied from a web page may have spaces that do not break.
    const opening = line.slice(0, 400).replaceAll('\u00a0', ' ');
    const server = SERVER.exec(opening)?.[1] ?? '';
    const marked = MESSAGE.exec(opening);
    if (marked || /^\s*\{.*"jsonrpc"/.test(opening)) {
      const from = marked?.[0].length ?? line.indexOf('{');
      const rest = line.slice(from);
      // Some versions log a summary in place of the message.
      if (!/^[{[]/.test(rest)) continue;
      const partial = SHORTENED.test(rest);
      found.chunks.push({
        json: partial ? standIn(idAndMethodOf(rest)) : rest.slice(0, scanValue(rest, 0).end),
        start: index + from,
        connection: `${server} ${starts.get(server) ?? 0}`,
        direction: marked ? (marked[1] ? 'client-to-server' : 'server-to-client') : undefined,
        partial,
        isRewritten: partial,
      });
    } else if (RESTART.test(opening)) starts.set(server, index);
    else if (UNREADABLE.test(opening) && found.faults.length < TEXT_ERRORS) {
      const title = "The client could not read a line of the server's output";
      const fix = 'Make the server log to stderr: stdout carries only messages.';
      found.faults.push({ ...warning('not-json', [], title, fix, `Found: ${clip(line, 200)}`), offset: index });
    }
  }
  return found;
}
