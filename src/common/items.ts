// The one shape of a tool, a resource, a call and a finding: plain JSON, which the library gives out and from which
// every report is drawn. These types are public, so they import none of the model's.
import type { Place } from './stack.ts';

export type Severity = 'error' | 'warning' | 'info';

/** `proven`: one thing ran inside the other. `inferred`: they are tied only by time. */
export type Link = 'proven' | 'inferred';

/** The place in the app's own code, where one is known. */
export interface SourceItem extends Place {
  /** It was found by a name that stands in several places. */
  guess?: boolean;
  /** The whole stack, innermost first. `name` is the function's. */
  stack: (Place & { name?: string; library: boolean })[];
}

export interface ToolItem {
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
  source?: SourceItem;
}

export interface ResourceItem {
  uri: string;
  name?: string;
  description?: string;
  mimeType?: string;
  /** `uri` is a template, such as `shop://products/{id}`. */
  template: boolean;
  /** It tells subscribers when it changes. */
  pushes: boolean;
  frame: string;
  source?: SourceItem;
}

export interface ErrorItem {
  name: string;
  message: string;
  stack?: string;
  source?: SourceItem;
  /** Its other own members, such as `status`. */
  members?: unknown;
  /** Its `cause`, that one's `cause`, and so on. */
  causes?: ErrorItem[];
}

export interface RequestItem {
  /** Such as "POST /api/refund 500". */
  summary: string;
  method: string;
  url: string;
  /** 0 when no response came. */
  status: number;
  /** The browser's own error, such as `net::ERR_FAILED`. */
  failure?: string;
  /** Why the browser blocked it under CORS. */
  cors?: string;
  /** Where it was redirected. That hop is the next request with this address. */
  redirectedTo?: string;
  /** The response is a sign-in page. */
  signIn?: boolean;
  /** The start of the body, if the status is 400 or more. */
  body?: string;
  bodyCut?: boolean;
  /** It had not ended: it is pending (`status` 0), streaming, or the page has not read its response. */
  unfinished?: boolean;
  link: Link;
  time: number;
  duration: number;
  source?: SourceItem;
}

export interface LogItem {
  level: 'debug' | 'log' | 'info' | 'warn' | 'error' | 'uncaught';
  text: string;
  cut?: boolean;
  link: Link;
  time: number;
  source?: SourceItem;
}

export interface EffectItem {
  uri: string;
  /** `proven` only if every change is. */
  link: Link;
  /** The changes in words. */
  summary: string;
  /** `diff` has a line such as `+ total: 25` for each of the first values that came or went. */
  changes: { summary: string; diff: string[]; link: Link; time: number }[];
}

/** What a call changed on the page, up to the moment that the page settled. */
export interface PageChangeItem {
  /** The address before and after, which are equal if it stayed. */
  url: { from: string; to: string };
  /** Lines of visible text. A field is a line such as "Quantity: 2". */
  textAdded: string[];
  textRemoved: string[];
  toolsAdded: string[];
  toolsRemoved: string[];
  /** `accepted` is absent while a dialog is open. */
  dialogs: { type: 'alert' | 'confirm' | 'prompt'; message: string; accepted?: boolean }[];
  /** `inferred` if any of it is tied to the call only by time. */
  link: Link;
  /** There was more than a call keeps, or the page's text could not be read. */
  cut?: boolean;
}

export interface CallItem {
  name: string;
  /** `panel` is a call by WebMCP Lens, from the panel or from `run`. */
  caller: 'panel' | 'probe' | 'page' | 'mcp' | 'agent';
  input: unknown;
  /** `input` is not all of it: it was too large or too deep, or has a getter, which is not run. */
  inputCut?: boolean;
  status: 'ok' | 'tool-error' | 'threw' | 'cancelled' | 'interrupted' | 'running' | 'waiting';
  output?: unknown;
  /** `output` is not all of it: it was too large or too deep. */
  outputCut?: boolean;
  error?: ErrorItem;
  /** In the order that they began. */
  requests: RequestItem[];
  /** Its console lines and uncaught errors. */
  logs: LogItem[];
  /** One for each resource that it changed. */
  effects: EffectItem[];
  /** Absent for a call that began before the lens was listening. */
  page?: PageChangeItem;
  /** False for a form, and for a call that began before the lens was listening: its links can be inferred or missing. */
  traced: boolean;
  /** How many more requests and lines there were than a call keeps. */
  omitted?: { requests: number; logs: number };
  /** What the tool threw after it had been cancelled. */
  lateError?: ErrorItem;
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
  source?: SourceItem;
}

/** Everything that one rule has against one tool, resource, MCP connection or page. */
export interface FindingItem {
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
  source?: SourceItem;
  /** For a finding that a call raised: the smallest input known to raise it. */
  input?: unknown;
  /** Last seen on a page that has since been left. */
  past: boolean;
}
