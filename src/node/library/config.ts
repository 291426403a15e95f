/** The default export of `webmcp-lens.config.mjs`. Paths are relative to that file, and a flag wins over its member. */
export interface Config {
  /** The URLs and recordings that `check` audits when it is given none. */
  targets?: string[];
  /** A module that runs before the first page opens, to sign in. */
  setup?: string;
  /** A module that runs on each page after it has loaded, to use the site. */
  exercise?: string;
  /** Which tools to call with made-up input: the read-only ones, also those that write, or also destructive ones. */
  probe?: 'read' | 'write' | 'all';
  /** The file that each page's tools and resources are compared with. */
  baseline?: string;
  /** The mildest finding that fails the check. Default: `error`. */
  failOn?: 'error' | 'warning' | 'never';
  /** Pages that match one of these, such as `/doctors/:id`, share an entry in the baseline. */
  routes?: string[];
  /** By a rule's id: the severity of its findings. */
  rules?: Record<string, 'off' | 'info' | 'warning' | 'error'>;
  /** Findings to leave out. `subject` is a tool's name or a resource's URI. */
  ignore?: { rule: string; subject?: string }[];
}
