import { firstOf, plural } from '../../common/text.ts';
import { type Fault, isError, TEXT_ERRORS } from './faults.ts';
import { METHODS } from './rules/methods.ts';
import { type ExchangeStatus, isStandardCode, meaningOfCode, type Verdict, VERDICTS } from './status.ts';
import { type Exchange, type Framing, FRAMINGS, type Message } from './types.ts';
import { type Era, VERSIONS } from './versions.ts';

/** Lines and columns count from 1. */
export interface Position {
  offset: number;
  line: number;
  column: number;
}

export interface ReportedExchange extends Pick<Exchange<unknown>, 'method' | 'subject'> {
  status: ExchangeStatus;
  error: Message<unknown>['error'];
  messages: (Position & Pick<Message<unknown>, 'kind' | 'id' | 'json'>)[];
}

/** Plain data, so that a worker can send it. */
export interface TextReport {
  verdict: Verdict;
  /** Why the text was not checked to its end: a limit. */
  stopped?: 'size' | 'depth' | 'errors';
  framing: Framing[];
  http: { status: number; contentType?: string }[];
  eras: Era[];
  protocolVersion?: string;
  counts: { messages: number; exchanges: number; errors: number; warnings: number };
  /** In the order of the text. */
  faults: (Fault & Position)[];
  exchanges: ReportedExchange[];
  /** What the verdict does not establish. */
  caveats: string[];
}

export const STOPPED_AT_ERRORS = `Checking stopped at the limit of ${plural(TEXT_ERRORS, 'error')}.`;

/** The text was past a limit, so none of it was checked. */
export function isRefused({ stopped }: TextReport): boolean {
  return stopped === 'size' || stopped === 'depth';
}

/** Such as `['2 errors', '1 warning']`. */
export function faultCounts({ counts }: TextReport): string[] {
  const byNoun = Object.entries({ error: counts.errors, warning: counts.warnings });
  return byNoun.flatMap(([noun, count]) => (count > 0 ? plural(count, noun) : []));
}

export function unlistedFaults({ counts, faults }: TextReport): number {
  return counts.errors + counts.warnings - faults.length;
}

const LISTED = 50;

export const ERA_NAMES: Record<Era, string> = {
  handshake: '2025-11-25 and earlier',
  stateless: '2026-07-28, stateless',
};

function describe({ method, status, error, messages }: ReportedExchange): string {
  const name = METHODS.has(method) ? `\`${method}\`` : method === undefined ? 'no method' : 'a non-standard method';
  const code = error && `${isStandardCode(error.code) ? `${error.code} ` : ''}${meaningOfCode(error.code).name}`;
  return `Line ${messages[0]?.line}, ${name}: ${status.replace('-', ' ')}${code ? ` (${code})` : ''}`;
}

function section(title: string, lines: string[], total = lines.length): string[] {
  if (total === 0) return [];
  const listed = firstOf(lines, LISTED, total - lines.length);
  return ['', `**${title}**`, ...listed.map((line) => `- ${line}`)];
}

/**
 * A Markdown summary that is safe to publish. It is built from our own words, from counts and places, and from
 * methods, versions and codes that the specification defines. Nothing else of the text reaches it.
 */
export function checklist(report: TextReport): string {
  const { verdict, counts, framing, http, eras, protocolVersion, faults, exchanges, caveats } = report;
  const facts = {
    Messages: String(counts.messages),
    'Framing removed': framing.map((kind) => FRAMINGS[kind]).join(', '),
    'HTTP status': [...new Set(http.map(({ status }) => status))].join(', '),
    'Rules applied': eras.map((era) => ERA_NAMES[era]).join('; '),
    'Protocol version': VERSIONS.find((known) => known === protocolVersion),
  };
  // The lists are cut short, so the worst come first.
  const rank = ({ status }: ReportedExchange): number =>
    VERDICTS.findLastIndex((bad, at) => at === 0 || bad === status);
  const worstFirst = exchanges.toSorted((one, other) => rank(other) - rank(one));
  const boxes = [...faults.filter(isError), ...faults.filter((fault) => !isError(fault))].map(
    ({ line, column, severity, title, fix }) => `[ ] Line ${line}, column ${column}, ${severity}: ${title}. ${fix}`,
  );
  return [
    `### MCP message check: ${verdict.replace('-', ' ')}`,
    '',
    ...Object.entries(facts).flatMap(([name, value]) => (value ? [`- ${name}: ${value}`] : [])),
    ...section('Faults', boxes, counts.errors + counts.warnings),
    ...section('Exchanges', worstFirst.map(describe), counts.exchanges),
    ...section('Not established', caveats),
    '',
    'Checked by WebMCP Lens. Payloads, ids, header values and server messages are left out.',
    '',
  ].join('\n');
}
