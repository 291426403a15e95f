import * as v from 'valibot';
import { STACK_FRAMES } from '../common/stack.ts';
import { ERROR_CAUSES, TEXT_LENGTH, VALUE_MARKS, VALUE_SIZE } from './limits.ts';

export const text = v.pipe(v.string(), v.maxLength(TEXT_LENGTH));
export const count = v.pipe(v.number(), v.safeInteger(), v.minValue(0));
/** Milliseconds, bounded so that any of them makes a valid Date. */
export const milliseconds = v.pipe(v.number(), v.minValue(0), v.maxValue(8.64e15));
export const flag = v.optional(v.boolean());

const mark = v.object({
  /** A JSON Pointer. It may name a key that JSON left out. */
  path: text,
  /**
   * `omitted`: JSON has no such value (undefined, a function, a symbol).
   * `lossy`: JSON keeps less than was there (a Map, NaN, a DOM node).
   * `fatal`: JSON.stringify throws here (a cycle, a BigInt, a throwing getter).
   * `cut`: one of our limits ended the copy here.
   */
  kind: v.picklist(['omitted', 'lossy', 'fatal', 'cut']),
  label: text,
});

/** A copy of a page value. Stand-ins are listed beside the JSON, so page data cannot pass for one. */
export const snapshotSchema = v.object({
  /** What JSON.stringify gives, with null at each fatal mark. Empty once dropped. */
  json: v.pipe(v.string(), v.maxLength(VALUE_SIZE + 2 * TEXT_LENGTH)),
  marks: v.optional(v.pipe(v.array(mark), v.maxLength(VALUE_MARKS))),
  /** The true size, present when `json` was cut or dropped. */
  size: v.optional(count),
  /** The log gave up this payload to stay within its limit. */
  dropped: flag,
  /** It was exported for sharing, so its values are placeholders, which no schema judges. */
  shared: flag,
});

const place = { url: text, line: count, column: count };
const frame = { ...place, name: v.optional(text), original: v.optional(v.object(place)), ignored: flag };

/** The `Source` of common/stack.ts. */
export const source = v.object({
  ...frame,
  callers: v.optional(v.pipe(v.array(v.object(frame)), v.maxLength(STACK_FRAMES))),
  mention: v.optional(v.object({ ...frame, guess: flag })),
});

const thrown = {
  name: text,
  message: text,
  stack: v.optional(text),
  /** Its other own members, such as `status` or `code`. */
  members: v.optional(snapshotSchema),
  /** The frames of `stack`, which the session adds. */
  source: v.optional(source),
};

export const errorInfo = v.object({
  ...thrown,
  /** Its `cause`, that one's `cause`, and so on. */
  causes: v.optional(v.pipe(v.array(v.object(thrown)), v.maxLength(ERROR_CAUSES))),
});

export type Mark = v.InferOutput<typeof mark>;
export type Snapshot = v.InferOutput<typeof snapshotSchema>;
export type ErrorInfo = v.InferOutput<typeof errorInfo>;

/** An error, and then its causes. */
export function chainOf(error: ErrorInfo | undefined): ErrorInfo[] {
  return error ? [error, ...(error.causes ?? [])] : [];
}
