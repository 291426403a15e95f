/** At most `length` characters, ending in an ellipsis if some were left out. The default suits one line of a list. */
export function clip(text: string, length = 300): string {
  return text.length > length ? `${text.slice(0, length - 1).toWellFormed()}…` : text;
}

/** A value as short JSON, for a sentence of ours. */
export function quote(value: unknown, length = 80): string {
  return clip(JSON.stringify(value) ?? 'nothing', length);
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

export function withoutQuery(url: string): string {
  return url.replace(/[?#].*/s, '');
}
