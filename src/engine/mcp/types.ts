import type { Path } from '../../common/json.ts';
import type { BodyOf, HttpEvidence } from '../../events/events.ts';
import type { Fault } from './faults.ts';
import type { Era } from './versions.ts';

export type Direction = BodyOf<'mcp'>['direction'];
export type Id = string | number;

/** What is known of the HTTP request or response that carried a message. */
export type HttpFacts = Partial<Pick<HttpEvidence, 'status' | 'contentType' | 'body' | 'headerFaults'>>;

/** One JSON text as it crossed a transport. */
export interface Incoming<Ref> {
  connection: string;
  /** The connection, in words. */
  transport?: string;
  /** Pasted text seldom has a direction, and never a time. */
  direction?: Direction;
  time?: number;
  /** The caller's own handle, given back on each message. */
  ref: Ref;
  json: string;
  /** `json` holds only the id and method of a message that was too large to keep. It is paired but not checked. */
  partial?: boolean;
  /** The same for a request and everything in its HTTP response. */
  stream?: number;
  /** The `MCP-Protocol-Version` header. */
  version?: string;
  http?: HttpFacts;
  /** It comes from a recording that was exported for sharing, so its values are placeholders. */
  isShared?: boolean;
  /** What its transport found wrong with it. With such a fault, `json` is no message and is not read. */
  refusal?: Fault;
}

/** What is known of one message. `json` is its own text, out of any batch, envelope or string. */
export interface Message<Ref> extends Pick<Incoming<Ref>, 'ref' | 'json' | 'direction' | 'time' | 'partial'> {
  /** Where the message is in its JSON text: inside a batch or an envelope, or at the root. */
  root: Path;
  /** It was found inside a JSON string. */
  isEncoded?: boolean;
  kind: 'request' | 'notification' | 'result' | 'error' | 'unknown';
  id: Id | undefined;
  /** The digits of an id that is too large for a number to keep. */
  longId?: string;
  faults: Fault[];
  error?: { code: number | undefined; message: string };
  outcome?: 'tool-error' | 'input-required' | 'empty-list' | 'task' | 'extension';
}

/** How an exchange belongs to its parent. `during` is an inference: the parent was the only call in flight. */
export type Relation = 'progress' | 'cancellation' | 'subscription' | 'retry' | 'refresh' | 'stream' | 'during';

/** A request with its response, a notification, or a message that belongs to nothing. */
export interface Exchange<Ref> {
  /** Unique, and rises in order of arrival. */
  ordinal: number;
  connection: Connection;
  /** The request, or else the only message. */
  first: Message<Ref>;
  response?: Message<Ref>;
  /** For a lone result, the method that its shape suggests. */
  method: string | undefined;
  /** The tool, prompt or URI that it concerns, or a notification's gist. */
  subject: string | undefined;
  era: Era | undefined;
  cancelled?: boolean;
  /** The request's HTTP response ended without answering it. */
  abandoned?: boolean;
  parent?: { exchange: Exchange<Ref>; relation: Relation };
  children?: Exchange<Ref>[];
}

export interface Party {
  /** Its name and version. */
  name?: string;
  capabilities?: Record<string, unknown>;
}

export interface Connection extends Pick<Incoming<unknown>, 'transport'> {
  key: string;
  /** From 1, in order of appearance. */
  number: number;
  /** Set once the server has accepted a request of that era. */
  era?: Era;
  version?: string;
  client: Party;
  server: Party;
  instructions?: string;
}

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
export interface FramedJson extends Omit<Incoming<unknown>, 'ref'> {
  start: number;
  /** Its offsets do not match, since a shell's quoting was undone or a log shortened it. */
  isRewritten?: boolean;
}

export interface HttpHead extends HttpFacts {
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
