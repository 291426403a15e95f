// A route, such as /doctors/:id, stands for all the pages that share one entry in a baseline.
import { sortedBy } from '../../../common/maps.ts';
import { withoutQuery } from '../../../common/text.ts';

const ONE_PART = /^(?::\w+|\[\w+\])$/;
const THE_REST = /^(?:\*|:\w+\*|\[\.\.\.\w+\])$/;

/** The parts of a path, and of a hash that holds a path. A query, or a link into the page, makes no other route. */
function partsOf(path: string): string[] {
  // A route may be written with the letters that an address encodes.
  const { pathname, hash } = new URL(`http://host${path}`);
  const inHash = /^#!?\//.test(hash) ? withoutQuery(hash.slice(1)) : '';
  return `${pathname}/${inHash && `#${inHash}`}`.split('/').filter(Boolean);
}

/** False for syntax that routers have and `routeOf` does not, which would match nothing. */
export function isRoute(route: string): boolean {
  const isPart = (part: string, index: number, { length }: string[]): boolean =>
    ONE_PART.test(part) || (THE_REST.test(part) && index === length - 1) || !/^[:$]|[*[\]]|%7B/.test(part);
  return /^\/[^?]*$/.test(route) && partsOf(route).every(isPart);
}

/** How loosely each part of the route fits, in a text that sorts with the closest fit first. */
function fitOf(route: string, parts: string[]): string | undefined {
  let fit = '';
  for (const [index, wanted] of partsOf(route).entries()) {
    if (index >= parts.length) return undefined;
    if (THE_REST.test(wanted)) return `${fit}2`;
    if (wanted !== parts[index] && !ONE_PART.test(wanted)) return undefined;
    fit += wanted === parts[index] ? '0' : '1';
  }
  return fit.length === parts.length ? fit : undefined;
}

/** The route that fits a path most closely, as /doctors/new does before /doctors/:id. */
export function routeOf(routes: readonly string[], path: string): string | undefined {
  if (!path.startsWith('/')) return undefined;
  const parts = partsOf(path);
  const fitting = routes.filter((route) => fitOf(route, parts) !== undefined);
  return sortedBy(fitting, (route) => fitOf(route, parts) ?? '')[0];
}
