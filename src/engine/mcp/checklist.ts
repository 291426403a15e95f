import type { TextReport, ReportedExchange } from './check-text.ts';
import { isStandardCode, meaningOfCode } from './codes.ts';
import { isError } from './faults.ts';
import { FRAMINGS } from './read/framing.ts';
import { METHODS } from './rules/methods.ts';
import { VERDICTS, type Era } from './types.ts';
import { VERSIONS } from './versions.ts';

const LISTED = 50;

export const ERA_NAMES: Record<Era, string> = {
  handshake: '2025-11-25 and earlier',
  stateless: '2026-07-28, stateless',
};

function describe({ method, status, error, messages }: ReportedExchange): string {
  const name = METHODS.has(method) ? `\`${method}\`` : method === undefined ? 'no method' : 'a non-standard method';
  const code = error && `${isStandardCode(error.code) ? `${error.code} ` : ''}${meaningOfCode(error.code).name}`;
  return `- Line ${messages[0]?.line}, ${name}: ${status.replace('-', ' ')}${code ? ` (${code})` : ''}`;
}

function section(title: string, lines: string[], total = lines.length): string[] {
  if (total === 0) return [];
  return ['', `**${title}**`, ...lines.slice(0, LISTED), ...(total > LISTED ? [`- and ${total - LISTED} more`] : [])];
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
    ({ line, column, severity, title, fix }) => `- [ ] Line ${line}, column ${column}, ${severity}: ${title}. ${fix}`,
  );
  return [
    `### MCP message check: ${verdict.replace('-', ' ')}`,
    '',
    ...Object.entries(facts).flatMap(([name, value]) => (value ? [`- ${name}: ${value}`] : [])),
    ...section('Faults', boxes, counts.errors + counts.warnings),
    ...section('Exchanges', worstFirst.map(describe), counts.exchanges),
    ...section(
      'Not established',
      caveats.map((caveat) => `- ${caveat}`),
    ),
    '',
    'Checked by WebMCP Lens. Payloads, ids, header values and server messages are left out.',
    '',
  ].join('\n');
}
