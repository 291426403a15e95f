import { maskCredentials } from '../../../common/credentials.ts';
import { membersOf } from '../../../common/json.ts';
import { sortedBy } from '../../../common/maps.ts';
import { withoutQuery } from '../../../common/text.ts';
import type { LogEvent } from '../../../events/events.ts';
import { fold } from '../../log/fold.ts';
import { surfaceOf } from '../../model/surface.ts';
import { Model, type PageDocument, type Resource, type Tool } from '../../model/types.ts';
import { checkableSchema } from '../schema-nodes.ts';
import { type BaselinePage, type BaselineResource, type BaselineTool, sortedSchema } from './format.ts';
import { routeOf } from './routes.ts';

/** What one page offers agents. */
export interface Offer {
  url: string;
  tools: Tool[];
  resources: Resource[];
}

/** An address from its path on, so that one baseline serves every host and port. */
export function pageName(url: string): string {
  return maskCredentials(url).replace(/^[a-z]+:\/\/[^/?#]*\/?/i, '/');
}

function frameOf({ top, url }: PageDocument): string | undefined {
  return top ? undefined : withoutQuery(pageName(url));
}

export function entryKey(entry: BaselineTool | BaselineResource): string {
  return `${'uri' in entry ? entry.uri : entry.name}\n${entry.frame ?? ''}`;
}

export function toolEntry(tool: Tool): BaselineTool {
  const { name, title, description, annotations, document } = tool;
  // A library's own schema object is converted by the runtime, and its insides say nothing to a reviewer.
  const [inputSchema, outputSchema] = (['inputSchema', 'outputSchema'] as const).map((member) =>
    sortedSchema(tool.definition.marks ? checkableSchema(tool, member) : tool[member]),
  );
  const hints = Object.keys(annotations).length > 0 ? membersOf(sortedSchema(annotations, 'data')) : undefined;
  const frame = frameOf(document);
  return maskCredentials({ name, frame, title, description, annotations: hints, inputSchema, outputSchema });
}

export function resourceEntry({ uri, name, description, mimeType, document }: Resource): BaselineResource {
  return maskCredentials({ uri, frame: frameOf(document), name, description, mimeType });
}

export function pageOf({ url, tools, resources }: Offer): BaselinePage {
  const unique = <Entry extends BaselineTool | BaselineResource>(entries: Entry[]): Entry[] =>
    sortedBy([...new Map(entries.map((entry) => [entryKey(entry), entry])).values()], entryKey);
  return { page: pageName(url), tools: unique(tools.map(toolEntry)), resources: unique(resources.map(resourceEntry)) };
}

const SURFACE_EVENT = /^(?:document-|navigated|(?:tool|resource)-(?:added|removed))/;

/** What each address of a recording offered as it was last left. */
export function recordedOffers(events: readonly LogEvent[]): Offer[] {
  const model = new Model();
  const offers = new Map<string, Offer>();
  const keep = (): void => {
    const { top, tools, resources } = surfaceOf(model);
    if (top && tools.length + resources.length > 0) offers.set(pageName(top.url), { url: top.url, tools, resources });
  };
  let isClosing = false;
  for (const event of events.filter(({ type }) => SURFACE_EVENT.test(type))) {
    // A page's frames may be heard to close before it is.
    const closes = event.type === 'document-closed';
    const leaves = closes || (event.type === 'document-opened' && event.top);
    if ((leaves && !isClosing) || event.type === 'navigated') keep();
    isClosing = closes;
    fold(model, event);
  }
  if (!isClosing) keep();
  return [...offers.values()];
}

/** The entry for the route of an address, or else for another page of that route. */
function findByRoute(pages: readonly BaselinePage[], url: string, given: readonly string[]): BaselinePage | undefined {
  const routes = [...given, ...pages.flatMap(({ page, route }) => (route ? pageName(page) : []))];
  const route = routeOf(routes, pageName(url));
  if (route === undefined) return undefined;
  return (
    pages.find(({ page }) => page === `${URL.parse(url)?.origin}${route}`) ??
    pages.find(({ page }) => page === route) ??
    pages.find(({ page }) => routeOf(routes, page) === route)
  );
}

/** The entry for this address, or else for its path, or else for its route. The baseline's own routes count too. */
export function findPage(
  pages: readonly BaselinePage[],
  url: string,
  routes: readonly string[] = [],
): BaselinePage | undefined {
  const name = pageName(url);
  const unqueried = (address: string): string => address.replace(/\/?(?:\?[^#]*)?(?=#|$)/, '');
  const byPath = (address: string): BaselinePage | undefined => {
    const found = pages.filter(({ page }) => unqueried(page) === unqueried(address));
    return found.find(({ page }) => page === address) ?? found.find(({ page }) => !page.includes('?')) ?? found[0];
  };
  return (
    pages.find(({ page }) => page === maskCredentials(url)) ??
    byPath(name) ??
    findByRoute(pages, url, routes) ??
    // A link into a page makes no other page, but a path in the hash does.
    byPath(name.replace(/#(?!!?\/[^?]).*/s, ''))
  );
}
