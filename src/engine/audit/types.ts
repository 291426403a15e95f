import type { Source } from '../../common/stack.ts';
import type { EventOf } from '../../events/events.ts';
import type { Exchange, Message } from '../mcp/types.ts';
import type { CallRow, RegistrationRow, Resource, Row, Tool } from '../model/types.ts';
import type { FindingGuide } from '../resources/finding-guide.ts';

export const SEVERITIES = ['error', 'warning', 'info'] as const;
export type Severity = (typeof SEVERITIES)[number];
export const SEVERITY_NOUNS = { error: 'error', warning: 'warning', info: 'note' } as const;

/** An order with the gravest first. */
export function compareSeverities(a: { severity: Severity }, b: { severity: Severity }): number {
  return SEVERITIES.indexOf(a.severity) - SEVERITIES.indexOf(b.severity);
}

/** One thing that a rule saw. */
export interface Evidence {
  text: string;
  /** A JSON Pointer into the tool's definition. */
  pointer?: string;
  /** Advice for this case, in place of the rule's own. */
  fix?: string;
}

/** A rule is its wording and pure checks. Each check returns nothing when all is well. */
export interface Rule extends FindingGuide {
  id: string;
  /** `specification`: WebMCP, MCP or JSON Schema requires it. `advice`: allowed, but agents do worse for it. */
  basis: 'specification' | 'advice';
  tool?: (tool: Tool) => Evidence[];
  resource?: (resource: Resource) => Evidence[];
  /** Two live tools, in either order. */
  pair?: (tool: Tool, other: Tool) => Evidence[];
  /** `earlier` holds the latest rows for the same name in the same document, oldest first. */
  registration?: (row: RegistrationRow, earlier: readonly RegistrationRow[]) => Evidence[];
  call?: (row: CallRow) => Evidence[];
  message?: (message: Message<unknown>, exchange: Exchange<unknown>) => Evidence[];
  deprecation?: (event: EventOf<'deprecated'>) => Evidence[];
}

export interface Subject {
  kind: 'tool' | 'resource' | 'connection' | 'page';
  /** The id of the tool or resource, which may no longer be registered. */
  id: string;
  name: string;
  /** Set for a subject outside the top frame. */
  frame?: string;
}

/** Evidence, with the places that it leads to. */
export interface Occurrence extends Evidence {
  time?: number;
  /** The id of the document that it was seen in. */
  doc?: string;
  row?: Row;
  /** The rejection of a form, which can be revealed even when the Timeline has lost its row. */
  form?: RegistrationRow;
  message?: EventOf<'mcp'>;
  source?: Source;
}

/** Everything that one rule has against one subject. */
export interface Finding {
  key: string;
  rule: Rule;
  subject: Subject;
  /** The ids of tools that are at fault in a finding on a resource. */
  culprits?: string[];
  count: number;
  /** At most `KEPT_OCCURRENCES`: a definition's first places in order, or else the latest first. */
  occurrences: Occurrence[];
  /** Last seen in a document that has since gone, so it may be fixed already. */
  isPast: boolean;
}
