import type { Expansion } from '../../../events/commands.ts';
import type { Snapshot } from '../../../events/values.ts';
import { callerSource } from '../errors.ts';
import { detach, type Foreign, guard, hasMethod, isObject, peek, soon } from '../guard.ts';
import { callOriginal, intercept, type Proceed } from '../intercept.ts';
import { limitText } from '../snapshot.ts';
import { afterWorking } from '../timing.ts';
import { followExpansion, mayReread, resumeRereading, takeValue } from './reads.ts';
import { removeUnlisted, resources, uriOf, WatchedResource } from './store.ts';

// MCP-B's resources are read through their own functions, never over the transport,
// where every reply also reaches a connected agent.

/** The SDK's McpServer: the context itself up to version 4, and a member of it from 5. */
function mcpServerOf(context: Foreign): unknown {
  return peek(context, 'mcpServer') ?? context;
}

/** The variables that an agent's read of this URI would hand the page, which the SDK leaves percent-encoded. */
function matchedVariables(context: Foreign, template: string, uri: string): unknown {
  const entry = registered(context)?.find(([listed]) => listed === template)?.[1];
  const matcher = peek(peek(entry, 'resourceTemplate'), 'uriTemplate');
  if (entry && !matcher) {
    throw new Error(`This version of MCP-B lists the template as a plain resource, so an agent cannot read ${uri}.`);
  }
  if (!hasMethod(matcher, 'match')) return undefined;
  const variables = callOriginal(matcher as Foreign, 'match', uri);
  if (!variables) throw new Error(`The server does not match ${uri} to this template, so an agent cannot read it.`);
  return variables;
}

/** An agent has read this URI. If it fills in a template, its changes now matter. */
export function followAgentsRead(uri: string): void {
  for (const template of resources.values()) {
    const variables = template.template && guard(() => matchedVariables(template.context, template.uri, uri));
    if (variables) return void followExpansion(template, { uri, variables: {} });
  }
}

function add(context: Foreign, uri: string, descriptor: unknown, reader: Foreign, method: string, seen = {}): void {
  const read = (expanded?: Expansion): unknown => {
    if (!hasMethod(reader, method)) throw new TypeError('This resource has no read function, which MCP-B needs.');
    if (method === 'readResource') return callOriginal(reader, method, expanded?.uri ?? uri);
    if (!expanded) return callOriginal(reader, method, new URL(uri));
    const url = new URL(expanded.uri);
    return callOriginal(reader, method, url, matchedVariables(context, uri, url.href) ?? expanded.variables);
  };
  new WatchedResource(context, 'mcp', uri, read).add(descriptor, seen);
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
  const note = (uri: string, descriptor: unknown, reader: Foreign, method: string): void => {
    uris.add(uri);
    if (!resources.has(uri) || resources.get(uri)?.expandedFrom) add(context, uri, descriptor, reader, method);
  };
  const entries = registered(context);
  if (entries) {
    for (const [uri, entry] of entries) {
      note(limitText(uri), { name: entry['name'], ...(entry['metadata'] as object) }, entry, 'readCallback');
    }
  } else if (hasMethod(context, 'listResources')) {
    const listed = callOriginal(context, 'listResources') as unknown[];
    for (const entry of listed) note(uriOf(entry) ?? '', entry, context, 'readResource');
  } else return;
  removeUnlisted(context, 'mcp', uris);
}

/** Edge MCP's resources that their context's MCP server does not list. */
export function findUnserved(): string[] {
  const edge = [...resources.values()].filter(({ contract }) => contract === 'edge');
  return [...Map.groupBy(edge, ({ context }) => context)].flatMap(([context, own]) => {
    const entries = registered(context);
    const served = new Set(entries?.map(([uri]) => uri));
    return entries ? own.map(({ uri }) => uri).filter((uri) => !served.has(uri)) : [];
  });
}

export function registerMcpResource(proceed: Proceed, [descriptor]: unknown[], context: Foreign): unknown {
  const source = callerSource();
  const result = proceed();
  const uri = uriOf(descriptor);
  // The page may offer one of Edge MCP's resources to MCP clients too. Only that contract has its pushes.
  if (uri !== undefined && resources.get(uri)?.contract !== 'edge')
    add(context, uri, descriptor, descriptor as Foreign, 'read', { source });
  return result;
}

/** Watches what the server sends at its source, since a frame's notifications go only to its parent. */
export function watchMcpNotifications(context: Foreign): void {
  const server = peek(mcpServerOf(context), 'server') ?? peek(peek(window, '__mcpBridge'), 'tabServer');
  if (!isObject(server)) return;
  intercept(server, 'notification', (proceed, [notification], self) => {
    if (self !== server) return proceed();
    const method = peek(notification, 'method');
    if (method === 'notifications/resources/updated') {
      const resource = resources.get(uriOf(peek(notification, 'params')) ?? '');
      if (resource?.contract === 'mcp') noteNotification(resource);
    }
    if (method === 'notifications/resources/list_changed') soon(() => listMcpResources(context));
    return proceed();
  });
}

// `notifications/resources/updated` holds only a URI, so the value is read as an agent would then read it.

/** A notification waits this long for its value, and is then logged without one. */
const VALUE_WAIT_MS = 1000;

/** Logs a notification, with its value if that has been read. Returns false if it has been logged already. */
type LogNotice = (value?: Snapshot) => boolean;

/** Each resource's latest notification, while a read is under way. */
const latest = new WeakMap<WatchedResource, LogNotice>();

/** One read at a time, until one has begun after the last notification. */
async function catchUp(resource: WatchedResource): Promise<void> {
  for (let log = latest.get(resource); log; log = latest.get(resource)) {
    try {
      const value = await takeValue(resource);
      if (!log(value)) resource.noteReading(value);
    } catch (error) {
      log();
      resource.noteError(error);
    }
    if (latest.get(resource) === log) latest.delete(resource);
    // That value may already hold the next notification's change, which must not then count as unchanged.
    else resource.known = undefined;
  }
}

function noteNotification(resource: WatchedResource): void {
  const earlier = latest.get(resource);
  earlier?.();
  if (!mayReread(resource) || resource.template) return resource.notePush(undefined);
  const signal = resource.signalOfPush();
  let isLogged = false;
  const log: LogNotice = (value) => {
    if (isLogged) return false;
    isLogged = true;
    cancelWait();
    resource.notePush(value, signal);
    return true;
  };
  const cancelWait = afterWorking(log, VALUE_WAIT_MS);
  latest.set(resource, log);
  // A re-read that is under way must not report this change as unpushed.
  resource.pushes += 1;
  // Not at once: the page may notify first and change its state on the next line.
  if (!earlier) soon(() => detach(catchUp(resource)));
}
