/** At most `length` characters, ending in an ellipsis if some were left out. The default suits one line of a list. */
export function clip(text: string, length = 300): string {
  return text.length > length ? `${text.slice(0, length - 1).toWellFormed()}…` : text;
}

/** A value as short JSON, for a sentence of ours. */
export function quote(value: unknown, length = 80): string {
  return clip(JSON.stringify(value) ?? 'nothing', length);
}

/** Not by `instanceof`: the panel's session throws the errors of another page. */
export function messageOf(error: unknown): string {
  const message = (error as { message?: unknown } | null | undefined)?.message;
  return typeof message === 'string' ? message : String(error);
}

export function withoutQuery(url: string): string {
  return url.replace(/[?#].*/s, '');
}

/** Such as "TypeError: Failed to fetch". What was thrown may have no name. */
export function headlineOf({ name, message }: { name: string; message: string }): string {
  return [name, message].filter(Boolean).join(': ');
}

/** An order that is the same in every locale. */
export function compareTexts(a: string, b: string): number {
  return a < b ? -1 : Number(a > b);
}

// Marked so that the bundler leaves it out of the scripts that run in every page.
const NUMBER = /* @__PURE__ */ new Intl.NumberFormat('en');

export function formatNumber(value: number): string {
  return NUMBER.format(value);
}

export function plural(count: number, noun: string, many = `${noun}s`): string {
  return `${formatNumber(count)} ${count === 1 ? noun : many}`;
}

export function formatTime(time: number): string {
  const date = new Date(time);
  return `${date.toTimeString().slice(0, 8)}.${String(date.getMilliseconds()).padStart(3, '0')}`;
}

export function formatDuration(ms: number): string {
  if (ms < 9.95) return `${ms.toFixed(1)} ms`;
  if (ms < 999.5) return `${Math.round(ms)} ms`;
  const seconds = Math.round(ms / 1000);
  return seconds < 60 ? `${(ms / 1000).toFixed(1)} s` : `${Math.floor(seconds / 60)} min ${seconds % 60} s`;
}

/** A size in characters of JSON, which are bytes for ASCII. */
export function formatSize(size: number): string {
  if (size < 1000) return `${size} B`;
  return size < 999_950 ? `${(size / 1000).toFixed(1)} kB` : `${(size / 1e6).toFixed(1)} MB`;
}

/** A limit in whole megabytes of 2²⁰, or a size to set beside one. */
export function megabytes(size: number): string {
  return `${formatNumber(Math.ceil(size / 2 ** 20))} MB`;
}

/** The first items and then, if any are left, a line such as "and 3 more". `omitted` further items are not in the list. */
export function firstOf(items: readonly string[], most: number, omitted = 0): string[] {
  const rest = Math.max(items.length - most, 0) + omitted;
  return [...items.slice(0, most), ...(rest > 0 ? [`and ${formatNumber(rest)} more`] : [])];
}
