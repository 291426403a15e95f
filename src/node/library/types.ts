// The library's public types. They name no driver's types, so that they compile whichever is installed.
import type { CallItem, FindingItem, Link, ResourceItem, Severity, ToolItem } from '../../common/items.ts';
import type { ProbeOptions, ProbeResult, ProbeScope } from '../../engine/probe/result.ts';

export type { ProbeOptions, ProbeProgress, ProbeResult, ProbeScope } from '../../engine/probe/result.ts';
export type { Place } from '../../common/stack.ts';
export type {
  CallItem as Call,
  EffectItem as CallEffect,
  ErrorItem as CallError,
  LogItem as CallLog,
  PageChangeItem as CallPage,
  RequestItem as CallRequest,
  FindingItem as Finding,
  ResourceItem as Resource,
  SourceItem as Source,
  ToolItem as Tool,
} from '../../common/items.ts';
export type { Link, Severity };

/** A Puppeteer or Playwright page on Chromium. */
export type Page =
  | { createCDPSession(): Promise<unknown> }
  | { context(): { newCDPSession(page: never): Promise<unknown> } };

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
  tools(): Promise<ToolItem[]>;
  resources(): Promise<ResourceItem[]>;
  /** A resource's value. `uri` may fill in a template. */
  read(uri: string, options?: FindOptions): Promise<unknown>;
  /** Gives the call once it has ended, whatever its status. Rejects only if it cannot be made. */
  run(name: string, input?: unknown, options?: RunOptions): Promise<CallItem>;
  /** Calls the tools with inputs made from their schemas, and says what it tried. `findings()` then has what broke. */
  probe(options?: ProbeOptions): Promise<ProbeResult>;
  /** Every call so far, by anyone, oldest first. */
  calls(): Promise<CallItem[]>;
  /** What the audit finds, once pending checks have settled. */
  findings(): Promise<FindingItem[]>;
  /** Holds for every caller, and across reloads, until it is removed with `undefined` or the lens is detached. */
  override(name: string, rule: Override | undefined, options?: OverrideOptions): Promise<void>;
  /** Writes a recording, which the panel and the commands open. It works after the page has closed too. */
  save(file: string): Promise<void>;
  detach(): Promise<void>;
}

/** The default export of `webmcp-lens.config.mjs`. Paths are relative to that file, and a flag wins over its member. */
export interface Config {
  /** The URLs and recordings that `check` audits when it is given none. */
  targets?: string[];
  /** A module that runs before the first page opens, to sign in. */
  setup?: string;
  /** A module that runs on each page after it has loaded, to use the site. */
  exercise?: string;
  /** Which tools to call with made-up input: the read-only ones, also those that write, or also destructive ones. */
  probe?: ProbeScope;
  /** The file that each page's tools and resources are compared with. */
  baseline?: string;
  /** The mildest finding that fails the check. Default: `error`. */
  failOn?: 'error' | 'warning' | 'never';
  /** Pages that match one of these, such as `/doctors/:id`, share an entry in the baseline. */
  routes?: string[];
  /** By a rule's id: the severity of its findings. */
  rules?: Record<string, 'off' | Severity>;
  /** Findings to leave out. `subject` is a tool's name or a resource's URI. */
  ignore?: { rule: string; subject?: string }[];
}
