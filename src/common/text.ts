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
