// Ways to keep page text from acting as anything but text.

/** Writes each character that `hidden` matches as an escape, such as `\u{202e}`. */
export function spellOut(text: string, hidden: RegExp): string {
  return text.replace(hidden, (character) => `\\u{${character.codePointAt(0)?.toString(16)}}`);
}

/** As `spellOut` for JSON text, which still holds the same value afterwards. */
export function spellOutInJson(json: string, hidden: RegExp): string {
  const escape = (unit: string): string => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`;
  return json.replace(hidden, (character) => character.split('').map(escape).join(''));
}

export function oneLine(text: string): string {
  return text.replace(/\s+/g, (space) => (/[\n\r\t\u2028\u2029]/.test(space) ? ' ' : space));
}

/** In a log, GitHub Actions obeys a line that starts with `::` or holds `##[`. Azure and TeamCity obey `##word[`. */
const CI_COMMAND = /:(?=:)(?<=^\s*:)|\[(?<=##\w{0,20}\[)/g;

/** On one line, with whatever could steer a terminal or a CI runner, or hide in a log, spelled out. */
export function printable(text: string): string {
  return spellOut(spellOut(oneLine(text), /[\p{Cc}\p{Cf}\p{Cs}\ufffe\uffff]/gu), CI_COMMAND);
}

export function escapeRegExp(text: string): string {
  return text.replace(/[$()*+.?[\\\]^{|}]/g, '\\$&');
}
