import { styleText } from 'node:util';
import { maskCredentials } from '../../../common/credentials.ts';
import { printable } from '../../../common/escapes.ts';
import { clip } from '../../../common/text.ts';
import type { Paint } from '../../../engine/report/text.ts';

/** Where there is no terminal to redraw, a step is mentioned each time that it has taken this long. */
const SLOW_STEP_MS = 15_000;
const ERASE_LINE = '\r\u001b[K';

function isTerminal(stream: NodeJS.WriteStream): boolean {
  return stream.isTTY && process.env.TERM !== 'dumb';
}

/** Colours text for standard output, if that is a terminal and NO_COLOR is not set. */
export const paint: Paint = (style, text) =>
  isTerminal(process.stdout) && !process.env.NO_COLOR ? styleText(style, text, { validateStream: false }) : text;

let reminder: NodeJS.Timeout | undefined;
let isLineDrawn = false;

export function endProgress(): void {
  clearInterval(reminder);
  if (isLineDrawn) process.stderr.write(ERASE_LINE);
  isLineDrawn = false;
}

/** Says on standard error what is being done. In a log, only a `milestone` or a slow step gets a line. */
export function progress(step: string, { milestone = false } = {}): void {
  endProgress();
  const line = `${printable(maskCredentials(step))}…`;
  if (isTerminal(process.stderr)) {
    process.stderr.write(clip(line, (process.stderr.columns || 80) - 1));
    isLineDrawn = true;
    return;
  }
  const mention = (): boolean => process.stderr.write(`${line}\n`);
  if (milestone) mention();
  reminder = setInterval(mention, SLOW_STEP_MS).unref();
}

/** One line on standard error. */
export function complain(problem: string): void {
  endProgress();
  process.stderr.write(`webmcp-lens: ${printable(maskCredentials(problem))}\n`);
}

export const writeOutput = process.stdout.write.bind(process.stdout);

/** Keeps standard output for `writeOutput`. Whatever else writes there, as a --setup module may, goes to standard error. */
export function reserveOutput(): void {
  process.stdout.write = process.stderr.write.bind(process.stderr);
}
