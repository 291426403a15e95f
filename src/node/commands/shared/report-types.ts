// A report before it has a format. Any string may hold page text: each format makes it safe.

export type Level = 'error' | 'warning' | 'note' | 'ok' | 'skipped';

/** One finding, replayed step or fault. */
export interface Entry {
  level: Level;
  /** It makes the command fail. */
  failed: boolean;
  /** What it is about, such as a tool's name. Neighbours with one subject are grouped. */
  subject: string;
  /** What is wrong, in a few words. */
  title: string;
  /** A word to search for, such as a rule's id. */
  code?: string;
  /** The evidence, a line each. */
  details?: string[];
  /** Such as `FILE:LINE:COLUMN`. */
  place?: string;
  fix?: string;
}

/** One page or file. */
export interface Section {
  title: string;
  /** Such as "7 tools, 3 resources", or that it redirected. */
  notes: string[];
  entries: Entry[];
  /** Why it could not be run, or not all of it. */
  problem?: string;
}

export interface Report {
  /** Such as "webmcp-lens check". */
  title: string;
  sections: Section[];
  passed: boolean;
  /** Such as "2 errors, 1 note". */
  summary: string;
}
