import { formatNumber, quote } from '../../common/text.ts';
import { CHECKED_SIZE } from './limits.ts';

const TAG_BASE = 0xe0000;
/** A region's flag is the one honest use of tag characters. */
const FLAG = /\u{1F3F4}[\u{E0030}-\u{E007A}]{3,6}\u{E007F}/gu;
const TAG = /[\u{E0020}-\u{E007E}]/gu;
const RUN = /(?:(?![\t\n\r\u00AD])[\p{Default_Ignorable_Code_Point}\p{Cc}])+/gu;
/** Tags, direction overrides and controls. */
const NEVER_HONEST = /[\u{E0000}-\u{E007F}\u202D\u202E\p{Cc}]/u;
/** Emoji and many scripts need a joiner, a selector or a direction mark, or two together. */
const HONEST_RUN = 2;
const NEEDS_MARKS = /[^\p{Script=Latin}\p{Script=Common}]|\p{Extended_Pictographic}|\p{Emoji_Modifier}/u;
const NEARBY = 3;
const QUOTED_BEFORE = 30;

function isHonest(text: string, { 0: run, index }: RegExpExecArray): boolean {
  const end = index + run.length;
  const around = text.slice(Math.max(index - NEARBY, 0), index) + text.slice(end, end + NEARBY);
  return !NEVER_HONEST.test(run) && run.length <= HONEST_RUN && NEEDS_MARKS.test(around);
}

function codePoint(character: string): number {
  return character.codePointAt(0) ?? 0;
}

/** A sentence on the invisible characters that no script or emoji in the text needs, if there are any. */
export function hiddenCharacters(written: string): string | undefined {
  const text = written.slice(0, CHECKED_SIZE).replace(FLAG, (flag) => '\u{1F3F4}'.repeat(flag.length / 2));
  const runs = [...text.matchAll(RUN)].filter((run) => !isHonest(text, run));
  const [first] = runs;
  if (!first) return undefined;
  const hidden = runs.map(([run]) => run).join('');
  const count = Array.from(hidden).length;
  const name = `U+${codePoint(hidden).toString(16).toUpperCase().padStart(4, '0')}`;
  const start = Math.max(first.index - QUOTED_BEFORE, 0);
  const before = (start > 0 ? '…' : '') + written.slice(start, first.index).toWellFormed();
  const place = before ? `after ${quote(before)}` : 'at the start';
  const spelled = (hidden.match(TAG) ?? []).map((tag) => String.fromCodePoint(codePoint(tag) - TAG_BASE)).join('');
  const others = count > 1 ? `, the first of ${formatNumber(count)} invisible characters` : '';
  return `${name} comes ${place}${others}.${spelled ? ` They spell ${quote(spelled, 200)}.` : ''}`;
}
