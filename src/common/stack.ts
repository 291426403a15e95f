/** A place in a script. Lines and columns count from 1. */
export interface Source {
  url: string;
  line: number;
  column: number;
}

const FRAME = /^\s+at (?:.*? \()?((?:https?|file|blob|webpack-internal|webpack):.*?):(\d+):(\d+)\)?$/;
/** A frame line longer than this is minified noise, and not worth matching against. */
const LONGEST_FRAME = 2000;

/** The place that one line of a V8 stack names, if it is in a file of the page's. */
export function sourceOfFrame(line: string): Source | undefined {
  const match = line.length <= LONGEST_FRAME && !line.includes('(eval at ') ? FRAME.exec(line) : null;
  return match?.[1] ? { url: match[1], line: Number(match[2]), column: Number(match[3]) } : undefined;
}

export function isOwnFrame(line: string): boolean {
  return /^\s+at /.test(line) && line.includes('chrome-extension://');
}
