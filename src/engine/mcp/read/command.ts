// Shell commands as they are copied from a terminal, or with "Copy as cURL".
import { split } from 'shlex';
import { parseJson } from '../../../common/json.ts';
import { attempt } from '../../../common/within.ts';
import { error, type Fault, warning } from '../faults.ts';
import type { FramedJson, HttpHead } from '../types.ts';

/** Characters in one pasted shell command. Linux allows no longer argument. */
export const COMMAND_SIZE = 128 * 1024;

/** The prompts of bash, zsh, fish, PowerShell and cmd, and of the popular themes, that no log line looks like. */
const SURE_PROMPT = String.raw`(?:\([\w.-]+\) )?(?:\[?[\w.-]+@[\w.-]+[^$%#>\r\n]{0,150}[$%#>](?=\s|$)|(?:PS |[A-Z]:\\)[^>\r\n]{0,150}>|(?:[~/]\S{0,80} ?|bash-[\d.]+)?[$❯](?=\s|$)|➜ +\S+(?: git:\(\S+\))?(?: ✗)?)`;
const PROMPT = String.raw`(?:${SURE_PROMPT}|(?:\([\w.-]+\) )?(?:[\w~/:. -]{0,80}[$❯]|[%#>]))`;
/** What may stand before a program's name. */
const LAUNCH = String.raw`(?:(?:\w{1,80}=\S{0,200}|time|sudo) +){0,5}`;
const PROGRAM = String.raw`curl(?:\.exe)? +(?=[-'"^$\\]|\S*[:/.]|localhost)|(?:echo|printf) +(?:\S+ +)?\$?['"]\{`;
/** Matches what is before a command that may send a message. Its group is the prompt. */
export const COMMAND = new RegExp(String.raw`^[ \t\ufeff]*(?:(${PROMPT}) *)?${LAUNCH}(?=${PROGRAM})`, 'm');
export const BARE_PROMPT = new RegExp(String.raw`^(?:\^C)?%? *(?:${PROMPT})?\s*$`);
const ANY_COMMAND = new RegExp(String.raw`^[ \t\ufeff]*${SURE_PROMPT} *(?=\S)`);

/** The prompt before a command of any kind. One such as `%` counts only if it is the transcript's `own`. */
export function promptOf(line: string, own: string | undefined): string | undefined {
  // npm prints "> name@version script", and "#" may open a comment.
  const isOwn = own !== undefined && !'>#'.includes(own) && line.startsWith(`${own} `) && line.trim() !== own;
  return ANY_COMMAND.exec(line)?.[0] ?? (isOwn ? `${own} ` : undefined);
}

const DATA = /^(?:--data(?:-raw|-binary|-ascii)?(?:=|$)|--json(?:=|$)|-[a-zA-Z]*d(?=$|[{[@]))/;
const WRITE_OUT = /^(?:--write-out(?:=|$)|-[isSkLvN]*w)/;
const HEADER = /^(?:--header(?:=|$)|-H)/;
/** The mark by which bash, cmd or PowerShell carries a command on to the next line. */
const CONTINUATION = /[\\^`][ \t]*(?:\r\n?|\n)\s*/y;

export interface ShellCommand {
  end: number;
  bodies: Pick<FramedJson, 'json' | 'start' | 'isRewritten'>[];
  /** Only curl has one. */
  head?: HttpHead;
  /** The word that ends its here-document. */
  terminator?: string;
  /** The lines that curl's `-w` prints after the reply. A group is the HTTP status. */
  writeOut?: RegExp[];
  /** It is a curl that prints the answer to a request. */
  showsReply?: boolean;
  fault?: Fault;
}

/** The first line end outside quotes that is not continued. Undefined if a quote stays open. */
export function endOfCommand(text: string, start: number): number | undefined {
  const last = Math.min(text.length, start + COMMAND_SIZE + 1);
  let quote = '';
  for (let at = start; at < last; at++) {
    const character = text.charAt(at);
    CONTINUATION.lastIndex = at;
    if (quote === '' && CONTINUATION.test(text)) at = CONTINUATION.lastIndex - 1;
    else if (character === '\\' && quote !== "'") at += text.charAt(at + 1) === '^' ? 2 : 1;
    else if (quote !== '') quote = quote.endsWith(character) ? '' : quote;
    else if (character === '"' || character === "'") quote = text.charAt(at - 1) === '$' ? `$${character}` : character;
    else if (character === '\n' || character === '\r') return at;
  }
  return quote === '' || last < text.length ? last : undefined;
}

/** Line continuations, and the prompts that a shell prints on further lines, become spaces. */
function withoutBreaks(source: string): string {
  const blank = (found: string): string => ' '.repeat(found.length);
  return source.replace(/(?<=[\r\n])(?:d?quote)?>+ /g, blank).replace(/[\\^`][ \t]*(?:\r\n?|\n)/g, blank);
}

function wordsOf(source: string): string[] | undefined {
  const words = attempt(() => split(source.includes(' ^"') ? source.replace(/\^(.)/g, '$1') : source));
  const next = words?.findIndex((word) => /^(?:\|\|?|&&|;)$/.test(word)) ?? -1;
  return next < 0 ? words : words?.slice(0, next);
}

function valuesOf(words: string[], option: RegExp): string[] {
  return words.flatMap((word, index) =>
    option.test(word) ? word.replace(option, '') || (words[index + 1] ?? []) : [],
  );
}

function headOf(words: string[]): HttpHead {
  const lines = valuesOf(words, HEADER);
  const headers = new Map<string, string>();
  for (const [, name, value = ''] of lines.map((line) => /^([\w-]+):(.*)/s.exec(line) ?? [])) {
    if (name) headers.set(name.toLowerCase(), value.trim());
  }
  // Headers may also come from a file or a variable.
  const hasOthers = headers.size < lines.length || words.some((word) => /^(?:-K|--config|\$\{.*\[@\]\})$/.test(word));
  return { headers, isWholeRequest: !hasOthers };
}

/** Each line of a `-w` format is known by its text up to its first variable, and by the start of that. */
function writeOutOf(words: string[]): RegExp[] {
  const lines = valuesOf(words, WRITE_OUT).flatMap((format) => format.replaceAll('\\t', '\t').split(/\\[nr]|\n/));
  return lines.flatMap((line) => {
    const [, text = '', variable = ''] = /^\s*(.*?)(?:%+\{(\w+)\}|$)/.exec(line) ?? [];
    const isStatus = /^(?:http|response)_code$/.test(variable);
    const value = isStatus ? String.raw`(\d{3})` : /^(?:time|size|speed|num)_/.test(variable) ? String.raw`\d` : '';
    return text || variable ? new RegExp(`^${text.replace(/[^\w\s]/g, '\\$&')}${value}`) : [];
  });
}

/** Reads the command at `start`, after its prompt, for the messages that it sends. */
export function readCommand(text: string, start: number): ShellCommand {
  const end = endOfCommand(text, start) ?? text.length;
  if (end - start > COMMAND_SIZE) {
    const title = `The command is longer than the limit of ${COMMAND_SIZE / 1024} kB`;
    return { end: text.length, bodies: [], fault: error('too-large', [], title, 'Paste its message by itself.') };
  }
  const source = withoutBreaks(text.slice(start, end));
  const words = wordsOf(source);
  if (!words) {
    const fix = "Copy the whole command. Inside single quotes, write an apostrophe as '\\''.";
    return { end, bodies: [], fault: error('command', [], 'A quote in the command is not closed', fix) };
  }
  const head = source.startsWith('curl') ? headOf(words) : undefined;
  const sent = head ? valuesOf(words, DATA) : words.flatMap((word) => word.split(/(?:\\n|\n)(?=\{|$)/));
  const command: ShellCommand = { end, head, bodies: [], terminator: /<<-? *['"]?(\w+)/.exec(source.slice(-200))?.[1] };
  for (const json of sent.filter((word) => /^\s*[{[]/.test(word))) {
    const at = source.indexOf(json);
    if (/\$[\w{(]/.test(json) && parseJson(json) === undefined) {
      const title = 'The message in the command has a shell variable, so it was not checked';
      command.fault = warning('command', [], title, 'Put the value in its place.');
    } else command.bodies.push({ json, start: start + (at < 0 ? source.indexOf('{') : at), isRewritten: at < 0 });
  }
  if (!head) return command;
  const isRequest = command.bodies.some(({ json }) => /"id"\s*:/.test(json) && json.includes('"method"'));
  const isDiverted = words.some((word) => /^(?:--output|-[a-zA-Z]*[oO]$|1?>|&$)/.test(word)) || / \| /.test(source);
  return { ...command, writeOut: writeOutOf(words), showsReply: isRequest && !isDiverted };
}
