import { clip, firstOf, quote } from '../../common/text.ts';
import { causesInWords, whyNoTools } from '../../engine/calls/no-tools.ts';
import { frameLabel, surfaceOf } from '../../engine/model/surface.ts';
import type { Resource, Tool } from '../../engine/model/types.ts';
import type { Session } from '../../engine/session/session.ts';
import { variablesIn } from './templates.ts';
import type { FindOptions } from './types.ts';

const WAIT_MS = 3000;
const LISTED_NAMES = 30;

type Findable = { tool: Tool; resource: Resource };

function listOf(names: string[]): string {
  const clipped = names.map((name) => clip(name, 80));
  return firstOf(clipped, LISTED_NAMES).join(', ');
}

function nameOf(item: Tool | Resource): string {
  return 'uri' in item ? item.uri : item.name;
}

/**
 * Waits a little for a tool or resource that registers late. Gives a template if `wanted` fills one in, and nothing
 * has that name itself. Rejects with a list of those that there are.
 */
export async function find<Noun extends keyof Findable>(
  session: Session,
  noun: Noun,
  wanted: string,
  { frame, wait = WAIT_MS }: FindOptions = {},
): Promise<Findable[Noun]> {
  if (typeof wanted !== 'string') throw new TypeError(`A ${noun} is named by a string, not by ${quote(wanted)}.`);
  const all = (): Findable[Noun][] => surfaceOf(session.model)[`${noun}s`] as Findable[Noun][];
  const standsFor = (item: Tool | Resource): boolean =>
    'uri' in item && item.template && !!variablesIn(item.uri, wanted);
  const matches = (): Findable[Noun][] | undefined => {
    const items = all().filter(({ document }) => frame === undefined || frameLabel(document) === frame);
    return [items.filter((item) => nameOf(item) === wanted), items.filter(standsFor)].find(({ length }) => length > 0);
  };
  const [first, ...others] = (await session.waitFor(matches, wait)) ?? [];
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
