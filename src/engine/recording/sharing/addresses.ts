import type { Placeholders } from './placeholders.ts';

const NAME_LENGTH = 32;
/** Up to five words in camelCase, snake_case or kebab-case, or one in capitals, and at most one final digit. */
const NAME = /^[_$@]{0,2}(?:[A-Za-z][a-z]*(?:(?:[_-][A-Za-z]|[A-Z])[a-z]+){0,4}(?:ID|UR[IL])?|[A-Z]{1,8})\d?$/;
const URI = /^([a-z][a-z\d+.-]*:)?(?:\/\/([^/?#]*))?((?:\{[^{}]{1,99}\}|[^?#])*)(?:\?([^#]*))?(?:#(.*))?$/is;
const TEMPLATE_EXPRESSION = /^\{[+#./;?&]?[a-z_,*]+\}$/i;
const SCRIPT_FILE = /^[\w.-]+\.(?:[cm]?[jt]sx?|vue|svelte)$/;
/** Schemes whose whole address is a value. */
const OPAQUE = /^(?:data|blob|javascript|mailto|tel):/i;

/** Whether this reads as something that a programmer named, and not as an id. */
export function isName(text: string, placeholders: Placeholders): boolean {
  return text.length <= NAME_LENGTH && NAME.test(text) && !placeholders.isPrivate(text);
}

function sharePath(path: string, placeholders: Placeholders): string {
  const isKept = (piece: string): boolean =>
    piece === '/' ||
    TEMPLATE_EXPRESSION.test(piece) ||
    isName(piece.replace(/\.(html|json|md|txt|php)$/, ''), placeholders);
  const pieces = path.split(/(\/|\{[^{}]*\})/);
  const isScript = (piece: string, index: number): boolean => index === pieces.length - 1 && SCRIPT_FILE.test(piece);
  return pieces
    .map((piece, index) => (isKept(piece) || isScript(piece, index) ? piece : placeholders.text(piece)))
    .join('');
}

/** A customer may have a subdomain. */
function shareHost(host: string, placeholders: Placeholders): string {
  return host.replace(/[a-z][^.]*(?=\.[^.]+\.)/gi, (label) =>
    placeholders.isPrivate(label) ? placeholders.text(label) : label,
  );
}

/** Keeps a web host and the words of a path. Ids in the path, credentials, the query and the fragment go. */
export function shareAddress(address: string, placeholders: Placeholders): string {
  const [, scheme = '', authority, path = '', query, fragment] = URI.exec(address) ?? [];
  if (OPAQUE.test(scheme)) return scheme + placeholders.text(address.slice(scheme.length));
  const host = authority?.slice(authority.lastIndexOf('@') + 1) ?? '';
  const parts = [scheme];
  if (authority !== undefined)
    parts.push(
      '//',
      /^(https?|wss?):$/i.test(scheme) ? shareHost(host, placeholders) : sharePath(authority, placeholders),
    );
  parts.push(sharePath(path, placeholders));
  if (query !== undefined) parts.push('?', placeholders.text(query));
  // A fragment that starts with a slash is a route.
  const [, route = '', rest = ''] = /^(\/[^?]*\??)?(.*)$/s.exec(fragment ?? '') ?? [];
  const routeQuery = route.endsWith('?') ? '?' : '';
  if (fragment !== undefined) {
    parts.push('#', sharePath(route.replace(/\?$/, ''), placeholders), routeQuery, placeholders.text(rest));
  }
  return parts.join('');
}
