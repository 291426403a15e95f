import { clip, withoutQuery } from './text.ts';

/** A place in a file. Lines and columns count from 1. */
export interface Place {
  url: string;
  line: number;
  column: number;
}

/** One frame of a stack, at its place in the script that ran. */
export interface Frame extends Place {
  /** The function. */
  name?: string;
  /** The place in the file as it was written, from the script's source map. */
  original?: Place;
  /** The map's ignore list has that file. */
  ignored?: boolean;
}

/** Where a name stands in the app's own code. */
export interface Mention extends Frame {
  /** The name stands in other places too. */
  guess?: boolean;
}

/** A stack, as its top frame. The hook gives the frames, and the session adds what it learns from the page's files. */
export interface Source extends Frame {
  /** The frames below, nearest first. */
  callers?: Frame[];
  /** For a registration that a library made: where the app names the tool or resource. */
  mention?: Mention;
}

/** The classes of the errors that the JavaScript engine raises. */
export const ENGINE_ERRORS = ['TypeError', 'ReferenceError', 'RangeError', 'SyntaxError', 'URIError'];

/** The most frames that a `Source` holds. */
export const STACK_FRAMES = 30;

const FRAME =
  /^\s+at (?:async )?(?:(.*?) \()?((?:https?|file|blob|webpack-internal|webpack):.*?):(\d{1,9}):(\d{1,9})\)?$/;
/** A frame line longer than this is minified noise, and not worth matching against. */
const LONGEST_FRAME = 2000;
/** Installed packages, the bundlers' own code, and the hosts that serve packages. */
const LIBRARY =
  /\/(?:node_modules|bower_components|\.vite\/deps|\.yarn|@vite)\/|\/@react-refresh$|^webpack:.*\/webpack\/(?:bootstrap|runtime)|^https:\/\/(?:unpkg\.com|esm\.sh|cdn\.jsdelivr\.net|cdnjs\.cloudflare\.com|cdn\.skypack\.dev|ga\.jspm\.io)\//;

/** The frame that one line of a V8 stack names, if it is in a file of the page's. */
export function sourceOfFrame(line: string): Frame | undefined {
  const match = line.length <= LONGEST_FRAME && !line.includes('(eval at ') ? FRAME.exec(line) : null;
  if (!match?.[2]) return undefined;
  const frame = { url: match[2], line: Number(match[3]), column: Number(match[4]) };
  return match[1] ? { ...frame, name: match[1] } : frame;
}

export function sourceOfFrames([top, ...callers]: Frame[]): Source | undefined {
  return top && callers.length > 0 ? { ...top, callers } : top;
}

/** The frames of a V8 stack that are in the page's files. */
export function sourceOfStack(stack: string, depth = STACK_FRAMES): Source | undefined {
  const frames = stack.split('\n').flatMap((line) => sourceOfFrame(line) ?? []);
  return sourceOfFrames(frames.slice(0, depth));
}

export function isOwnFrame(line: string): boolean {
  return /^\s+at /.test(line) && line.includes('chrome-extension://');
}

export function framesOf(source: Source): Frame[] {
  return [source, ...(source.callers ?? [])];
}

export function isLibraryUrl(url: string): boolean {
  return LIBRARY.test(withoutQuery(url));
}

export function isLibrary({ url, original, ignored }: Frame): boolean {
  return ignored === true || isLibraryUrl(url) || (original !== undefined && isLibraryUrl(original.url));
}

/** The frame's place in the file as it was written, or failing that in the script that ran. */
export function writtenAt(frame: Frame): Place {
  const { url, line, column } = frame.original ?? frame;
  return { url, line, column };
}

/** The one frame that stands for a stack: in the app's own code, if any is known. */
export function ownFrameOf(source: Source): Mention {
  return source.mention ?? framesOf(source).find((frame) => !isLibrary(frame)) ?? source;
}

/** Where a link to this stack leads. */
export function placeOf(source: Source): Place & Pick<Mention, 'guess'> {
  const frame = ownFrameOf(source);
  return frame.guess ? { ...writtenAt(frame), guess: true } : writtenAt(frame);
}

/** Such as `cart.ts:12`. */
export function fileAndLine({ url, line }: Place): string {
  const path = withoutQuery(url);
  return `${clip(path.slice(path.lastIndexOf('/') + 1) || '(index)', 40)}:${line}`;
}
