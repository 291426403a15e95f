import { dig, digText } from '../../../common/json.ts';
import { quote } from '../../../common/text.ts';
import type { HttpEvidence } from '../../../events/events.ts';
import { error, type Faults, warning } from '../faults.ts';
import type { HttpFacts, Message } from '../types.ts';
import { eraOf, FIRST_STATELESS, Meta } from '../versions.ts';

type HeaderFault = NonNullable<HttpEvidence['headerFaults']>[number];

/** The member of `params` that the Mcp-Name header repeats. */
const NAMED_BY = { 'tools/call': 'name', 'prompts/get': 'name', 'resources/read': 'uri' };
const REPEATS: Record<HeaderFault['header'], string> = {
  'MCP-Protocol-Version': 'the version in _meta',
  'Mcp-Method': 'the method',
  'Mcp-Name': 'params.name or params.uri',
};
const BODIES = {
  json: { type: /^application\/json\b/i, is: 'plain JSON', fix: 'application/json' },
  events: { type: /^text\/event-stream\b/i, is: 'an event stream', fix: 'text/event-stream' },
};

/** A value that a header cannot hold is sent in this form. */
function inBase64(value: string): string {
  const bytes = Array.from(new TextEncoder().encode(value), (byte) => String.fromCharCode(byte));
  return `=?base64?${btoa(bytes.join(''))}?=`;
}

/** The headers that must repeat parts of a stateless request, and do not. It gives none of their values. */
export function headerFaultsOf(request: unknown, valueOf: (name: string) => string | undefined): HeaderFault[] {
  const [method, params] = [digText(request, 'method'), dig(request, 'params')];
  const version = digText(params, '_meta', Meta.version);
  if (method === undefined || dig(request, 'id') === undefined || eraOf(version) !== 'stateless') return [];
  const key = digText(NAMED_BY, method);
  const wanted = [
    ['MCP-Protocol-Version', version],
    ['Mcp-Method', method],
    ['Mcp-Name', key && digText(params, key)],
  ] as const;
  return wanted.flatMap(([header, value]): HeaderFault[] => {
    if (value === undefined) return [];
    const sent = valueOf(header.toLowerCase());
    if (sent === undefined) return [{ header, problem: 'missing' }];
    // The version's value is compared with the request's other rules, and a shell variable's is not known.
    const agrees = value === version || sent === value || sent.includes('$') || sent === inBase64(value);
    return agrees ? [] : [{ header, problem: 'different' }];
  });
}

/** A request's faulty headers, and where a response's status, content type and body disagree. */
export function* httpFaults(kind: Message<unknown>['kind'], http: HttpFacts): Faults {
  const { headerFaults = [], status, contentType, body } = http;
  for (const { header, problem } of headerFaults) {
    const title = `The ${header} header ${problem === 'missing' ? 'is missing' : 'disagrees with the body'}`;
    const fix = `Repeat ${REPEATS[header]} in it. A ${FIRST_STATELESS} server refuses the request otherwise.`;
    yield error('http-header', [], title, fix);
  }
  if (kind === 'result' && status !== undefined && status !== 200) {
    const fix = 'Send a result with status 200. With another, a client does not read it.';
    yield warning('http-status', [], 'The HTTP status disagrees with the result in the body', fix, `It is ${status}.`);
  }
  if (body === undefined || contentType === undefined || BODIES[body].type.test(contentType)) return;
  const title = `The content type disagrees with the body, which is ${BODIES[body].is}`;
  const fix = `Send it as ${BODIES[body].fix}. A client reads the body as the type says, and finds no message.`;
  yield warning('http-type', [], title, fix, `It is ${quote(contentType)}.`);
}
