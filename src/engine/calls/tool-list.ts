import { estimateTokenCount } from 'tokenx';
import { memoize } from '../../common/maps.ts';
import { matching } from '../../common/query.ts';
import { isFailure } from '../../events/digest.ts';
import { frameLabel } from '../model/surface.ts';
import type { CallRow, Model, RegistrationRow, Safety, Tool, ToolLog } from '../model/types.ts';
import { isPending } from './calls.ts';

/** Gives the further words that a tool's line shows, such as its findings. */
type MarksOf = (tool: Tool) => string[];

export function matchingTools(tools: readonly Tool[], query: string, marksOf: MarksOf): readonly Tool[] {
  return matching(tools, query, {
    texts: (tool) => [
      tool.name,
      tool.title,
      tool.description,
      tool.safety,
      tool.form ? 'form' : undefined,
      tool.document.top ? undefined : frameLabel(tool.document),
      ...marksOf(tool),
    ],
    keys: {
      tool: ({ name }) => [name],
      frame: ({ document }) => [frameLabel(document)],
      status: ({ log }) => [log.failed > 0 ? 'failed' : undefined, ...new Set(log.rows.map(({ status }) => status))],
      caller: ({ log }) => [...new Set(log.rows.map(({ caller }) => caller))],
    },
    isSpelt: (value) => tools.some(({ name }) => name === value),
  });
}

/** The latest rejection of each name that a query finds, among the documents that are open. */
export function matchingRejections(model: Model, query: string): RegistrationRow[] {
  const rejections = model.made.filter(
    (row): row is RegistrationRow =>
      row.kind === 'registration' && row.change === 'rejected' && !row.withdrawn && row.document.open,
  );
  const found = matching(rejections, query, { texts: ({ name }) => [name], keys: { tool: ({ name }) => [name] } });
  return [...new Map(found.map((row) => [row.name, row])).values()];
}

interface Durations {
  /** How many of the log's rows have been looked at. */
  seen: number;
  pending: CallRow[];
  sorted: number[];
}

/** By a log's rows, which a trim replaces. */
const durationsOf = memoize<CallRow[], Durations>(() => ({ seen: 0, pending: [], sorted: [] }));

/** Of the calls that ran to an end. A cancelled, interrupted or overridden call says nothing of the tool's speed. */
export function timingOf(log: ToolLog): { median: number; slowest: number } | undefined {
  const durations = durationsOf(log.rows);
  const { sorted } = durations;
  const unsettled = [...durations.pending, ...log.rows.slice(durations.seen)];
  const ended = unsettled.filter(({ status, override }) => !override && (status === 'ok' || isFailure(status)));
  for (const row of ended) sorted.push(row.duration ?? 0);
  // Sorting merges the new few into the sorted rest, which is quick.
  if (ended.length > 0) sorted.sort((a, b) => a - b);
  Object.assign(durations, { seen: log.rows.length, pending: unsettled.filter(isPending) });
  const last = sorted.length - 1;
  const at = (index: number): number => sorted[index] ?? 0;
  return last < 0 ? undefined : { median: (at(Math.floor(last / 2)) + at(Math.ceil(last / 2))) / 2, slowest: at(last) };
}

/** `untriedLevels` are the safety levels that have tools, none of which has been called. */
export function coverageOf(tools: readonly Tool[]): { called: number; untriedLevels: Safety[] } {
  const called = tools.filter((tool) => tool.log.calls > 0);
  const has = (some: readonly Tool[], safety: Safety): boolean => some.some((tool) => tool.safety === safety);
  const levels: Safety[] = ['read', 'write', 'destructive'];
  return { called: called.length, untriedLevels: levels.filter((level) => has(tools, level) && !has(called, level)) };
}

/** A longer text is estimated from its start. */
const SAMPLE = 20_000;

/** `size` is the length of the whole, where `text` is only its start. */
export function estimateTokens(text: string, size = text.length): number {
  const sample = text.slice(0, SAMPLE);
  return sample ? Math.round((estimateTokenCount(sample) * size) / sample.length) : 0;
}

/** What a model is given of a tool on every turn: its name, description and input schema. */
export const tokensOf = memoize(({ name, description, inputSchema }: Tool) =>
  estimateTokens(JSON.stringify({ name, description, inputSchema })),
);
