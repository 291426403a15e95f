import type { Carrier, Fault, Incoming } from '../types.ts';

export const FRAMINGS = {
  bom: 'a byte order mark',
  fence: 'a Markdown code fence',
  terminal: 'terminal text',
  log: 'a client’s log lines',
  http: 'HTTP headers',
  'event-stream': 'an event stream',
  envelope: 'postMessage envelopes',
  'json-lines': 'JSON Lines',
  several: 'several JSON values in a row',
} as const;
export type Framing = keyof typeof FRAMINGS;

/** A JSON text. Framing inside it has become spaces, so its offsets still match the pasted text's. */
export interface FramedJson extends Pick<Incoming<unknown>, 'json' | 'direction' | 'partial' | 'stream' | 'version'> {
  start: number;
  /** Its offsets do not match, since a shell's quoting was undone or a log shortened it. */
  isRewritten?: boolean;
  /** A log may hold several. */
  connection?: string;
  /** The head of the HTTP request or response whose body it is. */
  head?: HttpHead;
}

export interface HttpHead extends Carrier {
  /** By lower-case name. */
  headers: Map<string, string>;
  /** It is a request's, and no header was left out. */
  isWholeRequest?: boolean;
}

export interface Unframed {
  chunks: FramedJson[];
  framing: Set<Framing>;
  heads: HttpHead[];
  /** Their offsets are in the pasted text. */
  faults: Fault[];
  /** Reading ended at the limit on errors. */
  stopped?: boolean;
}
