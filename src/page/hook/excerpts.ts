import { headlineOf } from '../../common/text.ts';
import { EXCERPT_LENGTH } from '../../events/limits.ts';
import type { Snapshot } from '../../events/values.ts';
import { guard, isObject, peekText } from './guard.ts';
import { getOwnPropertyDescriptor } from './natives.ts';
import { snapshot } from './snapshot.ts';
import { tagOf } from './stand-ins.ts';

// Short copies of what a page logs or throws. Nobody else serialises these values, so no getter or `toJSON` may run.

const DEPTH = 4;
const MEMBERS = 200;
/** An HTTP client's errors hold the request that failed. */
const CREDENTIALS = /^(?:.*headers?|.*cookies?|(?:proxy-)?authorization|auth)$/i;

function headline(error: object): string {
  return headlineOf({ name: peekText(error, 'name') ?? '', message: peekText(error, 'message') ?? '' });
}

function copyMembers(holder: object, skipped: string[], depth: number, budget: { left: number }): [string, unknown][] {
  const entries: [string, unknown][] = [];
  const keys = Array.isArray(holder) ? Object.keys(holder.slice(0, MEMBERS + 1)) : Object.keys(holder);
  for (const key of keys) {
    if (skipped.includes(key)) continue;
    if (budget.left-- <= 0) return [...entries, ['…', '…']];
    const member = getOwnPropertyDescriptor(holder, key);
    const standIn = CREDENTIALS.test(key) ? '(not recorded)' : member?.get && '(getter)';
    entries.push([key, standIn ?? guard(() => copy(member?.value, depth + 1, budget))]);
  }
  return entries;
}

function copy(value: unknown, depth: number, budget: { left: number }): unknown {
  if (typeof value === 'bigint') return `${value}n`;
  if (typeof value === 'function') return 'ƒ';
  if (!isObject(value)) return typeof value === 'number' && !Number.isFinite(value) ? String(value) : value;
  if (value instanceof Error) return headline(value);
  if (value instanceof Date || value instanceof URL || value instanceof RegExp) return String(value);
  if (value instanceof Element) return `<${value.localName}>`;
  if (value instanceof Response) return `Response ${value.status}`;
  if (value instanceof Map || value instanceof Set) return `${tagOf(value)}(${value.size})`;
  const kind = tagOf(value);
  if (depth >= DEPTH || (kind !== 'Object' && kind !== 'Array')) return `[${kind}]`;
  const entries = copyMembers(value, [], depth, budget);
  return kind === 'Array' ? entries.map(([, item]) => item) : Object.fromEntries(entries);
}

/** The own members of something thrown, less those that are shown apart. */
export function membersOf(thrown: object): Snapshot | undefined {
  const entries = copyMembers(thrown, ['name', 'message', 'stack', 'cause'], 0, { left: MEMBERS });
  return entries.length > 0 ? snapshot(Object.fromEntries(entries), EXCERPT_LENGTH) : undefined;
}

export function showValue(value: unknown): string {
  const copied = guard(() => copy(value, 0, { left: MEMBERS }));
  return isObject(copied) ? snapshot(copied, 2 * EXCERPT_LENGTH).json : String(copied);
}

/** The line as the console prints it, without its styling. */
export function formatLine(args: unknown[]): string {
  const [first, ...rest] = args;
  if (typeof first !== 'string') return args.map(showValue).join(' ');
  const head = first.replace(/%[csdifoO]/g, (directive) => {
    if (rest.length === 0) return directive;
    const value = rest.shift();
    return directive === '%c' ? '' : showValue(value);
  });
  return [head, ...rest.map(showValue)].join(' ');
}
