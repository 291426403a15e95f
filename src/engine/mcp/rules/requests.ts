import { dig, digText, isRecord, type JsonObject } from '../../../common/json.ts';
import { quote } from '../../../common/text.ts';
import { error, type Fault, type Faults, warning } from '../faults.ts';
import type { Message } from '../types.ts';
import { BATCHING, type Era, eraOf, FIRST_STATELESS, LAST_HANDSHAKE, Meta } from '../versions.ts';
import { clientCapabilities, implementation, level, token } from './content.ts';
import { missingCapability } from './inputs.ts';
import { METHODS } from './methods.ts';
import * as s from './shape.ts';

const notificationMeta = s.object({
  '_meta?': s.object(s.since(FIRST_STATELESS, { [`${Meta.subscription}?`]: token })),
});
const handshakeMeta = s.object({
  '_meta?': s.object({ 'progressToken?': token }),
  ...s.since(LAST_HANDSHAKE, { 'task?': s.object({ 'ttl?': s.integer }) }),
});
const statelessMeta = s.object({
  _meta: s.object({
    'progressToken?': token,
    [Meta.version]: s.string,
    [Meta.clientCapabilities]: clientCapabilities,
    [`${Meta.client}?`]: implementation,
    [`${Meta.logLevel}?`]: level,
  }),
});

/** The era that a request shows by itself, if it shows one. */
export function eraOfRequest(method: string | undefined, params: unknown): Era | undefined {
  if (method === 'initialize') return 'handshake';
  const version = dig(params, '_meta', Meta.version);
  if (version !== undefined) return eraOf(typeof version === 'string' ? version : undefined) ?? 'stateless';
  const isStateless = dig(params, '_meta', Meta.clientCapabilities) !== undefined;
  return isStateless || METHODS.get(method)?.only?.era === 'stateless' ? 'stateless' : undefined;
}

interface RequestContext {
  /** Its direction is as observed, not as the method implies. */
  message: Message<unknown>;
  era: Era;
  version: string | undefined;
  /** What the client declared in the handshake, if that was seen. */
  declared: unknown;
  /** The `MCP-Protocol-Version` header. */
  header: string | undefined;
}

function squash(method: string | undefined): string | undefined {
  return method?.toLowerCase().replace(/s\b|[^a-z]/g, '');
}

const BY_SQUASHED = new Map([...METHODS.keys()].map((name) => [squash(name), name]));

function unknownMethod(method: string): Fault {
  const meant = BY_SQUASHED.get(squash(method)) ?? BY_SQUASHED.get(squash(`notifications/${method}`));
  const fix = meant ? `Write ${meant}.` : 'Check its spelling, unless both sides know it from an extension.';
  return warning('unknown-method', ['method'], 'MCP has no such method', fix, `Found ${quote(method)}.`);
}

function* metaFaults(params: JsonObject, { message, era, version, header }: RequestContext): Faults {
  if (message.kind !== 'request') return yield* s.checkShape(notificationMeta, 'params', params, version);
  if (era === 'handshake') return yield* s.checkShape(handshakeMeta, 'params', params, version);
  if (params._meta === undefined) {
    const fix = `Add params._meta with ${Meta.version} and ${Meta.clientCapabilities}.`;
    return yield error('era', ['params'], `A ${FIRST_STATELESS} request has no _meta`, fix);
  }
  yield* s.checkShape(statelessMeta, 'params', params, version);
  const named = digText(params, '_meta', Meta.version);
  if (named !== undefined && header !== undefined && named !== header) {
    const title = 'The MCP-Protocol-Version header disagrees with _meta';
    yield error('era', ['params', '_meta', Meta.version], title, 'Send the same version in both.');
  }
}

/** The method's own rules and the era's, for a request or a notification whose envelope has been checked. */
export function* requestFaults(method: string, given: unknown, context: RequestContext): Faults {
  const { era, version, message, declared } = context;
  const known = METHODS.get(method);
  if (!known) yield unknownMethod(method);
  if (known?.only?.era === 'handshake' && era === 'stateless') {
    return yield error('era', ['method'], `Protocol ${FIRST_STATELESS} has no ${method} message`, known.only.instead);
  }
  if (known?.direction && message.direction && known.direction !== message.direction) {
    const sender = known.direction === 'client-to-server' ? 'client' : 'server';
    yield error('direction', ['method'], `Only a ${sender} sends ${method}`, `Send it from the ${sender}.`);
  }
  const params = given === undefined ? {} : given;
  if (!isRecord(params)) return;
  yield* metaFaults(params, context);
  if (known?.params) yield* s.checkShape(known.params, 'params', params, version);
  const lacking = declared && missingCapability(method, params, declared);
  if (typeof lacking === 'string') {
    const fix = 'Ask a client only for what it declared in initialize.';
    yield warning('capability', ['method'], `The client did not declare the ${lacking} capability`, fix);
  }
  if (method === 'initialize' && typeof message.root.at(-1) === 'number' && version === BATCHING) {
    yield error('batch', ['method'], 'initialize is in a batch', 'Send it by itself, before anything else.');
  }
  if (method === 'initialize' && eraOf(digText(params, 'protocolVersion')) === 'stateless') {
    const fix = 'Ask for 2025-11-25 or earlier here, or use server/discover.';
    yield warning('era', ['params', 'protocolVersion'], 'initialize asks for a version that has no handshake', fix);
  }
}
