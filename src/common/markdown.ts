import { printable } from './escapes.ts';
import { clip } from './text.ts';

const MARKUP = /[\\`*_[\]<>&|~#@$]|:\S|www\.|^(?:[-+=]+|\d+[.)])$/i;

/** Such as `"_",` in a list of characters. */
const QUOTED_SIGN = /^"[_*~]"[,.]?$/;

/** Only inside a code span is text safe from becoming a link, an image, HTML or a mention. */
export function codeSpan(text: string): string {
  const line = printable(clip(text, 1000).replace(/\s+/g, ' '));
  // Longer than any run of backticks in the text, which therefore cannot end it.
  const fence = '`'.repeat(Math.max(0, ...(line.match(/`+/g) ?? []).map((run) => run.length)) + 1);
  const pad = fence.length > 1 || line === '' ? ' ' : '';
  return `${fence}${pad}${line}${pad}${fence}`;
}

/** For a sentence that may quote a page or a recording. Any word that could be markup, a link or a mention becomes code. */
export function prose(text: string): string {
  return printable(text).replace(/[^ ]+/g, (word) => {
    if (QUOTED_SIGN.test(word)) return word.replace(/[_*~]/, '\\$&');
    const [, bare = word, punctuation = ''] = /^(.*[^\d,.;:])([,.;:])$/.exec(word) ?? [];
    return MARKUP.test(bare) ? codeSpan(bare) + punctuation : word;
  });
}
