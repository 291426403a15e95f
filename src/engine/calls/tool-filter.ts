import { matching } from '../../common/query.ts';
import { frameLabel } from '../model/surface.ts';
import type { Model, RegistrationRow, Tool } from '../model/types.ts';

/** `marksOf` gives the further words that a tool's line shows, such as its findings. */
export function matchingTools(
  tools: readonly Tool[],
  query: string,
  marksOf: (tool: Tool) => string[],
): readonly Tool[] {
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
