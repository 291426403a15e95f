// The page's resources, as MCP has them.
import {
  type ReadResourceResult,
  type Resource as Listing,
  ResourceNotFoundError,
  type ResourceTemplateType,
} from '@modelcontextprotocol/server';
import { dig } from '../../../common/json.ts';
import { isError } from '../../../engine/mcp/faults.ts';
import { resourceContents } from '../../../engine/mcp/rules/content.ts';
import { arrayOf, checkShape } from '../../../engine/mcp/rules/shape.ts';
import { frameLabel, type Surface, surfaceOf } from '../../../engine/model/surface.ts';
import type { Resource } from '../../../engine/model/types.ts';
import { variablesIn } from '../../library/templates.ts';
import type { Tab } from '../shared/browser.ts';

/** A URI names one resource, so where frames share one, the first has it. */
function distinct(surface: Surface | undefined): Resource[] {
  const { resources = [] } = surface ?? {};
  return resources.filter(({ uri }, index) => uri !== resources[index - 1]?.uri);
}

export function listResources(tab: Tab | undefined): { resources: Listing[]; templates: ResourceTemplateType[] } {
  const all = distinct(tab && surfaceOf(tab.session.model));
  const about = ({ uri, name = uri, description, mimeType }: Resource): Omit<Listing, 'uri'> => ({
    name,
    description,
    mimeType,
  });
  return {
    resources: all.filter(({ template }) => !template).map((one) => ({ uri: one.uri, ...about(one) })),
    templates: all.filter(({ template }) => template).map((one) => ({ uriTemplate: one.uri, ...about(one) })),
  };
}

/** By URI, a number that is new whenever the resource has changed, or its page has loaded again. */
export function revisionsOf(surface: Surface | undefined): Map<string, number> {
  return new Map(
    distinct(surface).map(({ uri, log, document }) => {
      // A push without a value is the page's word that something changed.
      const change = log.history.findLast((row) => row.kind === 'change' || (row.kind === 'push' && !row.value));
      return [uri, document.shownAt + (change?.id ?? 0)];
    }),
  );
}

export async function readResource({ session, lens }: Tab, uri: string): Promise<ReadResourceResult> {
  const all = distinct(surfaceOf(session.model));
  const resource = all.find((one) => one.uri === uri) ?? all.find((one) => one.template && variablesIn(one.uri, uri));
  if (!resource) throw new ResourceNotFoundError(uri);
  const value = await lens.read(uri, { frame: frameLabel(resource.document) });
  if (resource.contract === 'edge') {
    const isText = typeof value === 'string' && !/json/.test(resource.mimeType ?? '');
    const mimeType = resource.mimeType ?? (isText ? 'text/plain' : 'application/json');
    return { contents: [{ uri, mimeType, text: isText ? value : JSON.stringify(value) }] };
  }
  const contents = dig(value, 'contents');
  const fault = checkShape(arrayOf(resourceContents), 'contents', contents ?? null).find(isError);
  if (fault) throw new Error(`MCP does not allow the value of ${uri}: ${fault.title}.`);
  return { contents } as ReadResourceResult;
}
