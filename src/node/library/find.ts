import { firstOf } from '../../common/format.ts';
import { clip, quote } from '../../common/text.ts';
import { within } from '../../common/within.ts';
import { causesInWords, whyNoTools } from '../../engine/calls/no-tools.ts';
import { frameLabel, surfaceOf } from '../../engine/model/surface.ts';
import type { PageDocument, Resource, Tool } from '../../engine/model/types.ts';
import type { Session } from '../../engine/session/session.ts';
import { variablesIn } from './templates.ts';
import type { FindOptions } from './types.ts';

const WAIT_MS = 3000;
const LISTED_NAMES = 30;

function listOf(names: string[]): string {
  return firstOf(
    names.map((name) => clip(name, 80)),
    LISTED_NAMES,
  ).join(', ');
}

interface Search<Item> {
  noun: string;
  wanted: string;
  all: () => Item[];
  nameOf: (item: Item) => string;
  /** Asked only when nothing has the name itself. */
  standsFor?: (item: Item) => boolean;
}

async function find<Item extends { document: PageDocument }>(
  session: Session,
  { noun, wanted, all, nameOf, standsFor = () => false }: Search<Item>,
  { frame, wait = WAIT_MS }: FindOptions,
): Promise<Item> {
  if (typeof wanted !== 'string') throw new TypeError(`A ${noun} is named by a string, not by ${quote(wanted)}.`);
  const matches = (): Item[] | undefined => {
    const items = all().filter(({ document }) => frame === undefined || frameLabel(document) === frame);
    return [items.filter((item) => nameOf(item) === wanted), items.filter(standsFor)].find(({ length }) => length > 0);
  };
  const [first, ...others] = (await within(wait, (signal) => session.until(matches, signal))) ?? [];
  if (first && (first.document.top || others.every(({ document }) => document === first.document))) return first;
  if (first) {
    const frames = listOf([first, ...others].map(({ document }) => frameLabel(document)));
    throw new Error(`Several frames have the ${noun} ${quote(wanted)}. Choose one with { frame }: ${frames}.`);
  }
  const names = all().map((item) => nameOf(item) + (item.document.top ? '' : ` (in ${frameLabel(item.document)})`));
  const there = names.length > 0 ? `The page has: ${listOf(names)}.` : causesInWords(whyNoTools(session.model));
  const where = frame === undefined ? '' : ` in the frame ${quote(frame)}`;
  throw new Error(`There is no ${noun} ${quote(wanted)}${where}. ${there || `The page has no ${noun}s.`}`);
}

/** Waits a little for a tool that registers late. Rejects with a list of those that there are. */
export function findTool(session: Session, name: string, options: FindOptions = {}): Promise<Tool> {
  const all = (): Tool[] => surfaceOf(session.model).tools;
  return find(session, { noun: 'tool', wanted: name, all, nameOf: (tool) => tool.name }, options);
}

/** Gives a template if `uri` fills one in. */
export function findResource(session: Session, uri: string, options: FindOptions = {}): Promise<Resource> {
  const all = (): Resource[] => surfaceOf(session.model).resources;
  const standsFor = (resource: Resource): boolean => resource.template && variablesIn(resource.uri, uri) !== undefined;
  return find(session, { noun: 'resource', wanted: uri, all, nameOf: (resource) => resource.uri, standsFor }, options);
}
