const NUMBER = new Intl.NumberFormat('en');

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
