import * as v from 'valibot';
import { count, flag, milliseconds } from '../../events/values.ts';

export const FORMAT = 'webmcp-lens-recording';
/** Raised when an older release would misread a file. A new optional field does not need that. */
export const VERSION = 1;

export const FILE_BYTES = 512 * 1024 * 1024;

/** What the person has chosen for replays of a recording. */
const replayChoices = v.object({
  /** A pattern, such as `~ result.rank`, holds for one tool's calls or for every step. */
  ignored: v.optional(v.array(v.object({ tool: v.optional(v.string()), pattern: v.string() }))),
  /** By `TOOL PLACE VALUE`: whether that argument takes what the page gives, or is sent as it was. */
  arguments: v.optional(v.record(v.string(), v.boolean())),
  /** The recorded values that are sent as they were, unless `arguments` says otherwise. */
  uncarried: v.optional(v.array(v.string())),
});

export type ReplayChoices = v.InferOutput<typeof replayChoices>;

/** The first line of a file. Every other line is one event. */
export const header = v.object({
  format: v.literal(FORMAT),
  version: v.literal(VERSION),
  exportedAt: milliseconds,
  /** How many events follow, which shows up a file that was cut exactly at a line end. */
  events: count,
  /** Values are placeholders. */
  shared: flag,
  /** A tap wrote it as it went, so events may follow those that are counted. */
  streamed: flag,
  /** The events that each tap has written besides `events`, and its process id until it finishes. */
  taps: v.optional(v.array(v.object({ events: count, pid: v.optional(count) }))),
  /** Events that were already lost from the truncated file that this one was made from. */
  missing: v.optional(count),
  replay: v.optional(replayChoices),
});

export type Header = v.InferOutput<typeof header>;

/** What is said about a list of events when it is written. */
export type About = Omit<Header, 'format' | 'version' | 'events'>;
