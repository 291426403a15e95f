import { printable, spellOut } from './escapes.ts';
import { clip } from './text.ts';

const MARKUP = /[\\`*_[\]<>&|~#@$]|:\S|www\.|^(?:[-+=]+|\d+[.)])$/i;

/** Longer than any run of backticks in the text, which therefore cannot end it. */
function fenceFor(text: string, shortest: number): string {
  return '`'.repeat(Math.max(shortest, ...(text.match(/`+/g) ?? []).map((run) => run.length + 1)));
}

/** Only inside a code span is text safe from becoming a link, an image, HTML or a mention. */
export function codeSpan(text: string): string {
  const line = printable(clip(text, 1000).replace(/\s+/g, ' '));
  const fence = fenceFor(line, 1);
  const pad = fence.length > 1 || line === '' ? ' ' : '';
  return `${fence}${pad}${line}${pad}${fence}`;
}

export function codeBlock(language: string, text: string): string {
  const shown = spellOut(text, /[^\P{Cc}\n]|\p{Cf}/gu);
  const fence = fenceFor(shown, 3);
  return `${fence}${language}\n${shown}\n${fence}`;
}

/** For a sentence that may quote a page or a recording. Any word that could be markup, a link or a mention becomes code. */
export function prose(text: string): string {
  return printable(text).replace(/[^ ]+/g, (word) => (MARKUP.test(word) ? codeSpan(word) : word));
}
