// The library's public types. This file imports nothing, so that it compiles whichever driver is installed.

/** A Puppeteer or Playwright page on Chromium. */
export type Page =
  | { createCDPSession(): Promise<unknown> }
  | { context(): { newCDPSession(page: never): Promise<unknown> } };

/** A place in a file as it was written, or in the script that ran if no source map says. Both numbers count from 1. */
export interface Place {
  url: string;
  line: number;
  column: number;
}

/** The place in the app's own code, where one is known. */
export interface Source extends Place {
  /** It was found by a name that stands in several places. */
  guess?: boolean;
  /** The whole stack, innermost first. `name` is the function's. */
  stack: (Place & { name?: string; library: boolean })[];
}

export interface Tool {
  name: string;
  title?: string;
  description: string;
  inputSchema?: unknown;
  outputSchema?: unknown;
  annotations: Record<string, unknown>;
  /** What its annotations say. A tool with none is `write`. */
  safety: 'read' | 'write' | 'destructive';
  /** It is a `<form toolname>`. */
  form: boolean;
  /** The other origins that its registration shows it to. */
  exposedTo?: string[];
  /** Its definition was too large or too deep to be copied whole. */
  definitionCut?: boolean;
  /** `top`, or the host and path of its frame. */
  frame: string;
  source?: Source;
}

export interface Resource {
  uri: string;
  name?: string;
  description?: string;
  mimeType?: string;
  /** `uri` is a template, such as `shop://products/{id}`. */
  template: boolean;
  /** It tells subscribers when it changes. */
  pushes: boolean;
  frame: string;
  source?: Source;
}

/** `proven`: it ran inside the call. `inferred`: it only happened at about that time. */
export type Link = 'proven' | 'inferred';

export interface CallError {
  name: string;
  message: string;
  stack?: string;
  source?: Source;
  /** Its other own members, such as `status`. */
  members?: unknown;
  /** Its `cause`, that one's `cause`, and so on. */
  causes?: CallError[];
}

export interface CallRequest {
  method: string;
  url: string;
  /** 0 when no response came. */
  status: number;
  /** The browser's own error, such as `net::ERR_FAILED`. */
  failure?: string;
  /** The start of the body, if the status is 400 or more. */
  body?: string;
  bodyCut?: boolean;
  /** It had not ended: it is pending (`status` 0), streaming, or the page has not read its response. */
  unfinished?: boolean;
  link: Link;
  time: number;
  duration: number;
  source?: Source;
}

export interface CallLog {
  level: 'debug' | 'log' | 'info' | 'warn' | 'error' | 'uncaught';
  text: string;
  cut?: boolean;
  link: Link;
  time: number;
  source?: Source;
}

export interface CallEffect {
  uri: string;
  /** `proven` only if every change is. */
  link: Link;
  /** The changes in words. */
  summary: string;
  changes: { summary: string; link: Link; time: number }[];
}

export interface Call {
  name: string;
  /** `panel` is a call by WebMCP Lens, from the panel or from `run`. */
  caller: 'panel' | 'page' | 'mcp' | 'agent';
  input: unknown;
  /** `input` is not all of it: it was too large or too deep, or has a getter, which is not run. */
  inputCut?: boolean;
  status: 'ok' | 'tool-error' | 'threw' | 'cancelled' | 'interrupted' | 'running' | 'waiting';
  output?: unknown;
  /** `output` is not all of it: it was too large or too deep. */
  outputCut?: boolean;
  error?: CallError;
  /** In the order that they began. */
  requests: CallRequest[];
  /** Its console lines and uncaught errors. */
  logs: CallLog[];
  /** One for each resource that it changed. */
  effects: CallEffect[];
  /** False for a form, and for a call that began before the lens was listening: its links can be inferred or missing. */
  traced: boolean;
  /** How many more requests and lines there were than a call keeps. */
  omitted?: { requests: number; logs: number };
  /** What the tool threw after it had been cancelled. */
  lateError?: CallError;
  /** It was cancelled by a later call of the same form, and its caller is never answered. */
  replaced?: boolean;
  /** If it left the page: the next page's JSON-LD, which is what the browser's agent gets. */
  nextPage?: unknown;
  /** What an override did to it. */
  overridden?: 'delay' | 'result' | 'error' | 'hang' | 'hold';
  /** When it began, in milliseconds since 1970. */
  time: number;
  /** In milliseconds, once it has ended. */
  duration?: number;
  frame: string;
  /** The page script that made the call. */
  source?: Source;
}

export type Severity = 'error' | 'warning' | 'info';

/** Everything that one rule has against one tool, resource, MCP connection or page. */
export interface Finding {
  rule: string;
  severity: Severity;
  /** The tool's name, or the resource's URI. */
  subject: string;
  kind: 'tool' | 'resource' | 'connection' | 'page';
  frame: string;
  title: string;
  /** What it costs. */
  reason: string;
  count: number;
  /** What was seen, one line for each different case. */
  evidence: string;
  fix: string;
  source?: Source;
  /** Last seen on a page that has since been left. */
  past: boolean;
}

export interface FindOptions {
  /** Chooses among frames that have the same name or URI: a `frame` as listed. Default: the top frame, if it has one. */
  frame?: string;
  /** How long to wait for it to be registered, in milliseconds. Default: 3000. */
  wait?: number;
}

export interface RunOptions extends FindOptions {
  /** Aborting it cancels the call, as in `AbortSignal.timeout(5000)`. */
  signal?: AbortSignal;
}

/** Slow the tool down, or in its place return a result, throw, or wait until the call is cancelled. */
export type Override = { delay: number } | { result: unknown } | { error: string } | { hang: true };

export type OverrideOptions = Pick<FindOptions, 'frame'>;

/** Everything that it gives is plain JSON data. */
export interface Lens {
  /** The tools that an agent sees now, in every frame. */
  tools(): Promise<Tool[]>;
  resources(): Promise<Resource[]>;
  /** A resource's value. `uri` may fill in a template. */
  read(uri: string, options?: FindOptions): Promise<unknown>;
  /** Gives the call once it has ended, whatever its status. Rejects only if it cannot be made. */
  run(name: string, input?: unknown, options?: RunOptions): Promise<Call>;
  /** Every call so far, by anyone, oldest first. */
  calls(): Promise<Call[]>;
  /** What the audit finds, once pending checks have settled. */
  findings(): Promise<Finding[]>;
  /** Holds for every caller, and across reloads, until it is removed with `undefined` or the lens is detached. */
  override(name: string, rule: Override | undefined, options?: OverrideOptions): Promise<void>;
  /** Writes a recording, which the panel and the commands open. It works after the page has closed too. */
  save(file: string): Promise<void>;
  detach(): Promise<void>;
}
