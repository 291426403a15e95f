import { compareTexts, withoutQuery } from '../../common/text.ts';
import type { Model, PageDocument, Resource, Tool } from './types.ts';

/** What an agent sees now. Lists are in order of name, then of frame. */
export interface Surface {
  tools: Tool[];
  resources: Resource[];
  top: PageDocument | undefined;
  runtimes: string[];
}

const cache = new WeakMap<Model, { revision: number; surface: Surface }>();

/** The same object until the tools, resources or documents change. */
export function surfaceOf(model: Model): Surface {
  const cached = cache.get(model);
  if (cached?.revision === model.surfaceRevision) return cached.surface;
  const open = [...model.open];
  // During a navigation, the old page can linger for a moment after the new one has connected.
  const top = open.findLast((document) => document.top);
  const documents = [
    ...(top ? [top] : []),
    ...open.filter((document) => !document.top).sort((a, b) => a.frame - b.frame),
  ];
  const inUse = documents.filter((document) => document.top || document.tools.size + document.resources.size > 0);
  const surface = {
    tools: documents.flatMap((document) => [...document.tools.values()]).sort((a, b) => compareTexts(a.name, b.name)),
    resources: documents
      .flatMap((document) => [...document.resources.values()])
      .filter(({ expandedFrom }) => expandedFrom === undefined)
      .sort((a, b) => compareTexts(a.uri, b.uri)),
    top,
    runtimes: [...new Set(inUse.flatMap((document) => document.runtimes))],
  };
  cache.set(model, { revision: model.surfaceRevision, surface });
  return surface;
}

export function frameAddress(url: string): string {
  return withoutQuery(url).replace(/^https?:\/\/|\/$/g, '');
}

/** A short name for a document's frame: "top", or its host and path, numbered if another frame has the same. */
export function frameLabel({ top, url, twin }: Pick<PageDocument, 'top' | 'url' | 'twin'>): string {
  if (top) return 'top';
  return twin ? `(${twin}) ${frameAddress(url)}` : frameAddress(url);
}
