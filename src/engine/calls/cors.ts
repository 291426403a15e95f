// DevTools tells an extension only "net::ERR_FAILED". So the checks of the Fetch standard are made again on the headers
// of a request that failed, and give Chromium's own name for the one that did not hold.
import { type HarEntry, headerValue } from '../mcp/over-http.ts';

const SAFE_METHODS = ['get', 'head', 'post'];

function originError({ request, response }: HarEntry): string | undefined {
  const allowed = headerValue(response.headers, 'access-control-allow-origin');
  if (allowed === undefined) return 'MissingAllowOriginHeader';
  if (/[, \n]/.test(allowed)) return 'MultipleAllowOriginValues';
  return allowed === '*' || allowed === headerValue(request.headers, 'origin') ? undefined : 'AllowOriginMismatch';
}

/** These are checked only for a request with credentials, which is what it must have been if all else held. */
function credentialsError({ response: { headers } }: HarEntry): string | undefined {
  if (headerValue(headers, 'access-control-allow-origin') === '*') return 'WildcardOriginNotAllowed';
  return headerValue(headers, 'access-control-allow-credentials') === 'true' ? undefined : 'InvalidAllowCredentials';
}

/** For a request that failed although its response came. */
export function corsErrorOf(entry: HarEntry): string | undefined {
  const { headers, url } = entry.request;
  const origin = headerValue(headers, 'origin');
  const isChecked = origin !== undefined && origin !== new URL(url).origin;
  if (!isChecked || headerValue(headers, 'sec-fetch-mode') === 'no-cors') return undefined;
  return originError(entry) ?? credentialsError(entry);
}

function listIn(headers: HarEntry['request']['headers'], name: string): string[] {
  const list = headerValue(headers, `access-control-${name}`) ?? '';
  return list.toLowerCase().match(/[^\s,]+/g) ?? [];
}

/** For the preflight of a request that failed before it was sent. */
export function preflightErrorOf(preflight: HarEntry): string | undefined {
  const { request, response } = preflight;
  const allows = (asked: string, allowed: string, always: string[] = []): boolean => {
    const names = [...always, ...listIn(response.headers, allowed)];
    return listIn(request.headers, asked).every(
      (name) => names.includes(name) || (names.includes('*') && name !== 'authorization'),
    );
  };
  if (response.status <= 0) return undefined;
  const refusal = originError(preflight) ?? (response.status >= 300 ? 'InvalidStatus' : undefined);
  if (refusal) return `Preflight${refusal}`;
  if (!allows('request-method', 'allow-methods', SAFE_METHODS)) return 'MethodDisallowedByPreflightResponse';
  if (!allows('request-headers', 'allow-headers')) return 'HeaderDisallowedByPreflightResponse';
  const credentials = credentialsError(preflight);
  return credentials && `Preflight${credentials}`;
}
