import { callerSource } from '../errors.ts';
import { detach, type Foreign, guard, hasMethod, isObject, peek, soon } from '../guard.ts';
import { callOriginal, intercept, type Proceed } from '../intercept.ts';
import { now } from '../natives.ts';
import { clip, snapshot } from '../snapshot.ts';
import { asOwnAccess } from './reads.ts';
import { mayReread, resumeRereading } from './rereader.ts';
import {
  addResource,
  isCurrent,
  noteError,
  notePush,
  removeUnlisted,
  type Resource,
  resources,
  uriOf,
} from './store.ts';

// MCP-B's resources are read through their own functions, never over the transport,
// where every reply also reaches a connected agent.

/** Notifications for one resource whose reads are unanswered. Past this, a push is logged with no value. */
const READS_IN_FLIGHT = 8;

/** The SDK's McpServer: the context itself up to version 4, and a member of it from 5. */
function mcpServerOf(context: Foreign): unknown {
  return peek(context, 'mcpServer') ?? context;
}

function add(context: Foreign, uri: string, descriptor: unknown, reader: Foreign, method: string, seen = {}): void {
  const read: Resource['read'] = (expanded) =>
    method === 'readResource'
      ? callOriginal(reader, method, expanded?.uri ?? uri)
      : callOriginal(reader, method, new URL(expanded?.uri ?? uri), expanded?.variables ?? {});
  addResource({ uri, contract: 'mcp', template: uri.includes('{'), context, read }, descriptor, seen);
  resumeRereading();
}

/** Version 5 has no public list, so the SDK server's own tables are read. */
function registered(context: Foreign): [uri: string, entry: Foreign][] | undefined {
  const server = mcpServerOf(context);
  const plain = peek(server, '_registeredResources');
  if (!isObject(plain)) return undefined;
  const templates = Object.entries(peek(server, '_registeredResourceTemplates') ?? {}).map(
    ([name, entry]: [string, Foreign]): [string, Foreign] => [
      String(peek(entry['resourceTemplate'], 'uriTemplate')),
      { ...entry, name },
    ],
  );
  return [...(Object.entries(plain) as [string, Foreign][]), ...templates].filter(
    ([, entry]) => entry['enabled'] !== false,
  );
}

export function listMcpResources(context: Foreign): void {
  const uris = new Set<string>();
  const entries = registered(context);
  if (entries) {
    for (const [uri, entry] of entries) {
      uris.add(clip(uri));
      const descriptor = { name: entry['name'], ...(entry['metadata'] as object) };
      if (!resources.has(clip(uri))) add(context, clip(uri), descriptor, entry, 'readCallback');
    }
  } else if (hasMethod(context, 'listResources')) {
    for (const entry of callOriginal(context, 'listResources') as unknown[]) {
      const uri = uriOf(entry) ?? '';
      uris.add(uri);
      if (!resources.has(uri)) add(context, uri, entry, context, 'readResource');
    }
  } else return;
  removeUnlisted(context, 'mcp', uris);
}

export function registerMcpResource(proceed: Proceed, [descriptor]: unknown[], context: Foreign): unknown {
  const source = callerSource();
  const result = proceed();
  const uri = uriOf(descriptor);
  if (uri !== undefined) add(context, uri, descriptor, descriptor as Foreign, 'read', { source });
  return result;
}

const inFlight = new WeakMap<Resource, number>();

/** The notification holds only the URI, so the value is read as an agent would then read it. */
async function onUpdated(resource: Resource): Promise<void> {
  const time = now();
  const reads = inFlight.get(resource) ?? 0;
  if (!mayReread(resource) || resource.template || reads >= READS_IN_FLIGHT) return notePush(resource, undefined);
  inFlight.set(resource, reads + 1);
  // A re-read that is under way must not report this change as unpushed.
  resource.pushes += 1;
  try {
    const value = snapshot(await asOwnAccess(() => resource.read()));
    if (isCurrent(resource)) notePush(resource, value, time);
  } catch (error) {
    notePush(resource, undefined, time);
    noteError(resource, error);
  } finally {
    inFlight.set(resource, (inFlight.get(resource) ?? 1) - 1);
  }
}

/** Watches what the server sends at its source, since a frame's notifications go only to its parent. */
export function watchMcpNotifications(context: Foreign): void {
  const server = peek(mcpServerOf(context), 'server') ?? peek(peek(window, '__mcpBridge'), 'tabServer');
  if (!isObject(server)) return;
  intercept(server, 'notification', (proceed, [notification], self) => {
    if (self !== server) return proceed();
    const method = peek(notification, 'method');
    const resource = resources.get(uriOf(peek(notification, 'params')) ?? '');
    if (method === 'notifications/resources/updated' && resource) guard(() => detach(onUpdated(resource)));
    if (method === 'notifications/resources/list_changed') soon(() => listMcpResources(context));
    return proceed();
  });
}
