import { getOrCreate } from '../../common/maps.ts';
import { clip } from '../../common/text.ts';
import { OWN_REQUEST_PREFIX } from '../../events/channel.ts';
import { type Command, EVERY_CONNECTION } from '../../events/commands.ts';
import { outlineOf } from '../../events/outline.ts';
import { exposedContexts, slotOf } from './contexts.ts';
import { guard, later, peek } from './guard.ts';
import { listenAhead } from './intercept.ts';
import { parse, stringify } from './natives.ts';
import { emit, noteUse } from './outbox.ts';
import { followAgentsRead } from './resources/mcp-b.ts';
import { uriOf } from './resources/store.ts';
import { limitText, snapshot } from './snapshot.ts';
import { Invocation } from './tools/invocation.ts';

// MCP-B's postMessage transports. A frame sees what is posted to it: a server in an iframe
// sees the requests, and its parent sees the replies.

/** A frame never sees its reply, so a request that reached no tool by now never will. */
const FRAME_REQUEST_MS = 1000;
const ACCESSES = ['read', 'subscribe', 'unsubscribe'] as const;

const servers = new Map<string, { window: Window; origin: string; channel: string }>();
/** By connection and id. Two clients may use one id at once. */
const requests = new Map<string, Invocation[]>();
/** By id: our own calls, each told when its reply has come. */
const ownCalls = new Map<unknown, () => void>();
let lastMessage = 0;

/** A name for a window that every frame of the tab works out alike, across origins. */
function pathOf(frame: Window): string {
  const { parent } = frame;
  if (!parent || parent === frame) return 'top';
  let index = 0;
  while (index < parent.length && parent[index] !== frame) index++;
  return `${pathOf(parent)}/${index}`;
}

function takeRequest(connection: string, id: unknown): Invocation | undefined {
  const key = `${connection} ${stringify(id)}`;
  const waiting = requests.get(key);
  if (waiting?.length === 1) requests.delete(key);
  return waiting?.shift();
}

function onToolCall(connection: string, payload: unknown, message: number, seesReply: boolean): void {
  const params = peek(payload, 'params');
  const name = peek(params, 'name');
  const server = exposedContexts().at(-1);
  if (typeof name !== 'string' || !server) return;
  const ref = { name: limitText(name), slot: slotOf(server) };
  const invocation = new Invocation(ref, peek(params, 'arguments') ?? {}, { caller: 'mcp', message });
  if (!seesReply) return void later(() => invocation.forget(), FRAME_REQUEST_MS);
  getOrCreate(requests, `${connection} ${stringify(peek(payload, 'id'))}`, () => []).push(invocation);
  invocation.startIfUnwrapped();
}

function onRequest(connection: string, payload: unknown, message: number, seesReply: boolean): void {
  const method = peek(payload, 'method');
  const params = peek(payload, 'params');
  const access = ACCESSES.find((name) => method === `resources/${name}`);
  if (access === 'read') followAgentsRead(uriOf(params) ?? '');
  if (access) emit({ type: 'resource-access', uri: uriOf(params) ?? '', access, caller: 'mcp', message });
  else if (method === 'tools/call') onToolCall(connection, payload, message, seesReply);
  else if (method === 'notifications/cancelled') takeRequest(connection, peek(params, 'requestId'))?.cancelled();
}

function onReply(connection: string, payload: unknown): void {
  const invocation = peek(payload, 'method') === undefined ? takeRequest(connection, peek(payload, 'id')) : undefined;
  const error = peek(payload, 'error');
  const result = peek(payload, 'result');
  if (error !== undefined) invocation?.rejected(error);
  // The server itself failed a result that the tool returned normally, as it does one that breaks outputSchema.
  else if (peek(result, 'isError') === true && invocation?.call?.status === 'ok') {
    invocation.rejected(peek(peek(peek(result, 'content'), '0'), 'text') ?? result);
  }
  // MCP-B makes this up for a call that is pending as the page unloads.
  else if (!peek(peek(result, 'metadata'), 'navigationInterrupted')) invocation?.resolved(result);
}

function onMessage(event: MessageEvent<unknown>): void {
  const { data, origin } = event;
  const direction = peek(data, 'type') === 'mcp' ? peek(data, 'direction') : undefined;
  if (direction !== 'client-to-server' && direction !== 'server-to-client') return;
  const sender = (event.source ?? window) as Window;
  const server = direction === 'client-to-server' ? window : sender;
  const channel = clip(String(peek(data, 'channel')), 200);
  const connection = `${channel} in ${guard(() => pathOf(server)) ?? 'a closed frame'}`;
  const payload = peek(data, 'payload');
  const id = peek(payload, 'id');
  const own = (typeof id === 'string' && id.startsWith(OWN_REQUEST_PREFIX)) || undefined;
  const control = typeof payload === 'string' || undefined;
  const message = ++lastMessage;
  noteUse();
  const outline = outlineOf(id, peek(payload, 'method'));
  emit({ type: 'mcp', message, connection, direction, payload: snapshot(payload), control, own, ...outline });
  if (direction === 'client-to-server')
    return own ? undefined : onRequest(connection, payload, message, sender === window);
  servers.set(connection, { window: server, origin, channel });
  // Every client hears every reply, and would report ours as an error.
  if (own) event.stopImmediatePropagation();
  onReply(connection, payload);
  ownCalls.get(id)?.();
  ownCalls.delete(id);
}

export function watchTransport(): void {
  listenAhead('message', (event) => onMessage(event as MessageEvent<unknown>));
}

export function sendRequest({ connection, id, method, params }: Extract<Command, { type: 'mcp-request' }>): void {
  // A second handshake would overwrite what the server knows of a connected agent.
  if (method === 'initialize') return;
  const payload = { jsonrpc: '2.0', id, method, params };
  for (const [name, server] of servers) {
    if (connection !== name && connection !== EVERY_CONNECTION) continue;
    const envelope = { channel: server.channel, type: 'mcp', direction: 'client-to-server', payload };
    server.window.postMessage(envelope, server.origin === 'null' ? '*' : server.origin);
  }
}

/** Calls a tool as a client of this window's own server. Undefined if there is no such server. */
export function callOverMcp(run: string, input: string, start: () => Invocation): Promise<void> | undefined {
  const [connection] = [...servers].find(([, server]) => server.window === window) ?? [];
  if (connection === undefined) return undefined;
  const id = `${OWN_REQUEST_PREFIX}${run}`;
  const params = { name: start().ref.name, arguments: parse(input) as unknown };
  requests.set(`${connection} ${stringify(id)}`, [start()]);
  sendRequest({ type: 'mcp-request', connection, id, method: 'tools/call', params });
  return new Promise((resolve) => ownCalls.set(id, resolve));
}
