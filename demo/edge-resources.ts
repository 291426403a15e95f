// A small implementation of the resource contract that Edge MCP publishes. It is not the package.
// Where the contract is silent, this one skips a push whose getter throws, and rejects a read of an unknown URI.

export interface ResourceDescriptor {
  uri: string;
  name: string;
  get: () => unknown;
  /** Calls `onChange` after each change, and returns a function that stops. Without it the resource is pull-only. */
  subscribe?: (onChange: () => void) => () => void;
}

interface Update {
  uri: string;
  value: unknown;
}

export interface EdgeResources {
  /** Returns a function that unregisters. Registering a URI again replaces it. */
  registerResource(descriptor: ResourceDescriptor): () => void;
  getResources(): { uri: string; name: string }[];
  readResource(uri: string): Promise<unknown>;
  subscribeResource(uri: string, handler: (update: Update) => void): () => void;
}

interface Entry {
  descriptor: ResourceDescriptor;
  /** The JSON that was last sent. There is none at first, so the first signal is always pushed. */
  baseline?: string;
  unsubscribe?: () => void;
}

function debug(message: string, ...values: unknown[]): void {
  if (Reflect.get(globalThis, '__EDGE_MCP_DEBUG__')) console.log(`[edge-mcp] ${message}`, ...values);
}

function tryToSerialise(value: unknown): string | undefined {
  try {
    return JSON.stringify(value);
  } catch {
    return undefined;
  }
}

function createResources(context: EventTarget, dedupes: (uri: string) => boolean): EdgeResources {
  const entries = new Map<string, Entry>();

  function push(entry: Entry): void {
    const { uri } = entry.descriptor;
    let value: unknown;
    try {
      value = entry.descriptor.get();
    } catch (error) {
      entry.baseline = undefined;
      console.warn(`[edge-mcp] resource "${uri}" could not be read`, error);
      return;
    }
    const json = tryToSerialise(value);
    if (json !== undefined && json === entry.baseline && dedupes(uri)) {
      debug(`resource "${uri}" push suppressed (value unchanged)`);
      return;
    }
    entry.baseline = json;
    debug(`resource "${uri}" changed →`, value);
    context.dispatchEvent(new CustomEvent<Update>('resourceupdated', { detail: { uri, value } }));
  }

  return {
    registerResource(descriptor) {
      const { uri } = descriptor;
      entries.get(uri)?.unsubscribe?.();
      const entry: Entry = { descriptor };
      const isCurrent = (): boolean => entries.get(uri) === entry;
      entries.set(uri, entry);
      entry.unsubscribe = descriptor.subscribe?.(() => {
        if (isCurrent()) push(entry);
      });
      context.dispatchEvent(new Event('resourcelistchanged'));
      return () => {
        if (!isCurrent()) return;
        entries.delete(uri);
        entry.unsubscribe?.();
        context.dispatchEvent(new Event('resourcelistchanged'));
      };
    },

    getResources: () => [...entries.values()].map(({ descriptor: { uri, name } }) => ({ uri, name })),

    async readResource(uri) {
      const entry = entries.get(uri);
      if (!entry) throw new Error(`There is no resource "${uri}".`);
      const value = entry.descriptor.get();
      debug(`resource "${uri}" read →`, value);
      return value;
    },

    subscribeResource(uri, handler) {
      const listener = (event: Event): void => {
        const { detail } = event as CustomEvent<Update>;
        if (detail.uri === uri) handler(detail);
      };
      debug(`resource "${uri}" subscribed`);
      context.addEventListener('resourceupdated', listener);
      return () => context.removeEventListener('resourceupdated', listener);
    },
  };
}

/** Adds the contract to any WebMCP context. Where `dedupes` says no, every signal is sent, as in Edge MCP 0.1. */
export function installEdgeResources(context: EventTarget, dedupes: (uri: string) => boolean): EdgeResources {
  const resources = createResources(context, dedupes);
  // MCP-B has a registerResource too. Its descriptors have `read` where these have `get`, and still go to it.
  const existing = Reflect.get(context, 'registerResource') as ((descriptor: object) => unknown) | undefined;
  const registerResource = (descriptor: ResourceDescriptor): unknown => {
    if (typeof descriptor.get === 'function') return resources.registerResource(descriptor);
    if (existing) return existing.call(context, descriptor);
    throw new TypeError(`Resource "${descriptor.uri}" needs a get function.`);
  };
  for (const [name, value] of Object.entries({ ...resources, registerResource })) {
    Object.defineProperty(context, name, { value, configurable: true, writable: true });
  }
  return context as EventTarget & EdgeResources;
}
