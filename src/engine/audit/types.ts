import type { Steps } from '../../common/steps.ts';
import type { EventOf } from '../../events/events.ts';
import type { Exchange, Message } from '../mcp/types.ts';
import type {
  CallRow,
  Evidence,
  Occurrence,
  PageDocument,
  RegistrationRow,
  Resource,
  Severity,
  Subject,
  Tool,
} from '../model/types.ts';
import type { FindingGuide } from '../resources/finding-guide.ts';

export type { Evidence, Occurrence, Severity, Subject };

export const SEVERITIES = ['error', 'warning', 'info'] as const;
export const SEVERITY_NOUNS = { error: 'error', warning: 'warning', info: 'note' } as const;

/** An order with the gravest first. */
export function compareSeverities(a: { severity: Severity }, b: { severity: Severity }): number {
  return SEVERITIES.indexOf(a.severity) - SEVERITIES.indexOf(b.severity);
}

/** A rule is its wording and pure checks. Each check returns nothing when all is well. */
interface RuleDefinition extends FindingGuide {
  /** `specification`: WebMCP, MCP or JSON Schema requires it. By default it is advice: agents do worse for it. */
  basis?: 'specification' | 'advice';
  /** Whether this is a fact about the page or its runtime. All the tools that it holds for then share one finding. */
  isCommon?: (occurrence: Occurrence) => boolean;
  tool?: (tool: Tool) => Evidence[];
  resource?: (resource: Resource) => Evidence[];
  /** A page or a frame as a whole. It is judged again after each event that is not a call's. */
  document?: (document: PageDocument) => Evidence[];
  /** `pair` is given two tools that were offered together and share one of these, in either order. */
  likenesses?: (tool: Tool) => string[];
  pair?: (tool: Tool, other: Tool) => Evidence[];
  /** `earlier` holds the latest rows for the same name in the same document, oldest first. */
  registration?: (row: RegistrationRow, earlier: readonly RegistrationRow[]) => Evidence[];
  /** Long work is given as steps. */
  call?: (row: CallRow) => Evidence[] | Steps<Evidence[]>;
  message?: (message: Message<unknown>, exchange: Exchange<unknown>) => Evidence[];
  deprecation?: (event: EventOf<'deprecated'>) => Evidence[];
}

export type RulesById = Record<string, RuleDefinition>;
export type Rule = RuleDefinition & Required<Pick<RuleDefinition, 'basis'>> & { id: string };

/** Everything that one rule has against one subject. */
export interface Finding {
  key: string;
  /** With the severity of this finding, if its evidence gave one. */
  rule: Rule;
  subject: Subject;
  /** The ids of tools that are at fault in a finding on a resource, or that share this one. */
  culprits?: string[];
  count: number;
  /** At most `KEPT_OCCURRENCES`: a definition's first places in order, or else the latest first. */
  occurrences: Occurrence[];
  /** Of the calls that raised it, the one with the smallest input. */
  call?: CallRow;
  /** Last seen in a document or a definition that has since gone, so it may be fixed already. */
  isPast: boolean;
  /** It was there before the latest Clear, which kept it because it still holds. */
  isStanding?: boolean;
}
