import { type Frame, isLibrary, type Place, type Source, sourceOfFrame } from '../../../common/stack.ts';
import { FORM_UNLISTED } from '../../../events/refusals.ts';
import type { ErrorInfo } from '../../../events/values.ts';
import { shareAddress } from './addresses.ts';
import type { Placeholders } from './placeholders.ts';
import type { SharedValues } from './values.ts';

const ERROR_NAME = /^(?:[A-Z][a-z]{1,15}){0,4}(?:Error|Exception)$/;
const ELEMENT_KIND =
  /^(?:the page|button|link|input|select|textarea|summary|label|form|checkbox|radio|switch|tab|menuitem|option|textbox|combobox|div|span)(?= |$)/;
/** The words in a runtime's refusal from which the audit picks its advice. */
const REFUSAL_WORDS = /\b(?:duplicate|already|description|schema|circular|name|form|native|exposedTo)\b/gi;

/** Only the places are kept. A page can name a function after a value. */
export function shareSource(source: Source, placeholders: Placeholders): Source {
  const place = ({ url, line, column }: Place): Place => ({ url: shareAddress(url, placeholders), line, column });
  const frame = (given: Frame): Frame => ({
    ...place(given),
    original: given.original && place(given.original),
    // A placeholder in the path must not make a library pass for the app.
    ignored: isLibrary(given) || undefined,
  });
  const { callers, mention } = source;
  return {
    ...frame(source),
    callers: callers?.map(frame),
    mention: mention && { ...frame(mention), guess: mention.guess },
  };
}

/** Only the places are kept. The other lines of a stack repeat the message. */
function shareStack(stack: string, placeholders: Placeholders): string | undefined {
  const places = stack.split('\n').flatMap((line) => sourceOfFrame(line) ?? []);
  const frames = places.map(({ url, line, column }) => `    at ${shareAddress(url, placeholders)}:${line}:${column}`);
  return frames.join('\n') || undefined;
}

/** If the message passes on the `thrown` one, its placeholder does too: a finding turns on that. */
export function shareError(
  { name, message, stack, source, members, causes }: ErrorInfo,
  values: SharedValues,
  thrown?: string,
): ErrorInfo {
  const { placeholders } = values;
  const parts = thrown ? message.split(thrown) : [message];
  return {
    name: ERROR_NAME.test(name) ? name : placeholders.text(name),
    message: parts.map((part) => placeholders.text(part)).join(thrown ? placeholders.text(thrown) : ''),
    stack: stack && shareStack(stack, placeholders),
    source: source && shareSource(source, placeholders),
    members: members && values.snapshot(members),
    causes: causes?.map((cause) => shareError(cause, values)),
  };
}

export function shareRefusal(error: ErrorInfo, values: SharedValues): ErrorInfo {
  const shared = shareError(error, values);
  if (error.message === FORM_UNLISTED) return { ...shared, message: FORM_UNLISTED };
  const words = new Set(error.message.match(REFUSAL_WORDS));
  return words.size > 0 ? { ...shared, message: `… ${[...words].join(' … ')} …` } : shared;
}

/** `button 'Pay Ann'` becomes `button 'x0xxxxx'`. */
export function shareTarget(target: string, placeholders: Placeholders): string {
  const kind = ELEMENT_KIND.exec(target)?.[0];
  if (kind === target) return target;
  return `${kind ?? 'element'} '${placeholders.text(target.slice(kind?.length).trim())}'`;
}

/** Keeps the resource that a debug line speaks of, and whether it tells of a suppressed push. */
export function shareConsoleLine(line: string, uris: Iterable<string>, placeholders: Placeholders): string {
  const [uri] = [...uris].filter((known) => line.includes(known)).sort((a, b) => b.length - a.length);
  const subject = uri === undefined ? '' : ` "${shareAddress(uri, placeholders)}"`;
  const event = line.includes('push suppressed') ? ' push suppressed' : '';
  return `[edge-mcp]${subject}${event} ${placeholders.text(line).slice(0, 16)}`;
}

/** A transport's key, such as `mcp-default in top/0`, or an endpoint's URL. */
export function shareConnection(connection: string, placeholders: Placeholders): string {
  const shareWord = (word: string): string =>
    /^top(\/\d{1,3})*$/.test(word) ? word : shareAddress(word, placeholders);
  return connection.split(' ').map(shareWord).join(' ');
}

/** `<input type="text" id="card">` becomes `<input type="text">`. */
export function shareStartTag(tag: string): string {
  return `${/^<(?:input|select|textarea)(?: type="[a-z-]{1,14}")?/.exec(tag)?.[0] ?? '<input'}>`;
}
