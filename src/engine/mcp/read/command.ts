// Shell commands as they are copied from a terminal, or with "Copy as cURL".
import { split } from 'shlex';
import { parseJson } from '../../../common/json.ts';
import { error, warning } from '../faults.ts';
import { COMMAND_SIZE } from '../limits.ts';
import type { Fault, FramedJson, HttpHead } from '../types.ts';

/** The prompts of bash, zsh, fish, PowerShell and cmd, and of the popular themes. */
const PROMPT = String.raw`(?:\([\w.-]+\) )?(?:\[?[\w.-]+@[\w.-]+[^$%#>\r\n]{0,150}[$%#>]|(?:PS |[A-Z]:\\)[^>\r\n]{0,150}>|(?:[\w~/:. -]{0,80})[$❯]|[%#>]|➜ +\S+(?: git:\(\S+\))?(?: ✗)?)`;
const PROGRAM = String.raw`curl(?:\.exe)? +(?=[-'"^$\\]|\S*[:/.]|localhost)|(?:echo|printf) +(?:\S+ +)?\$?['"]\{`;
/** Matches the prompt before a command that may send a message. */
export const COMMAND = new RegExp(String.raw`^[ \t\ufeff]*(?:${PROMPT} *)?(?=${PROGRAM})`, 'm');
export const BARE_PROMPT = new RegExp(String.raw`^(?:\^C)?%? *(?:${PROMPT})?\s*$`);

const DATA = /^(?:--data(?:-raw|-binary|-ascii)?(?:=|$)|--json(?:=|$)|-[a-zA-Z]*d(?=$|[{[@]))/;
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
  fault?: Fault;
}

/** The first line end outside quotes that is not continued. Undefined if a quote stays open. */
function endOfCommand(text: string, start: number): number | undefined {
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
  try {
    const words = split(source.includes(' ^"') ? source.replace(/\^(.)/g, '$1') : source);
    const next = words.findIndex((word) => /^(?:\|\|?|&&|;)$/.test(word));
    return next < 0 ? words : words.slice(0, next);
  } catch {
    return undefined;
  }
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
  return command;
}
