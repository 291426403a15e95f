import type { Command, Expansion } from '../../../events/commands.ts';
import type { BodyOf } from '../../../events/events.ts';
import type { Snapshot } from '../../../events/values.ts';
import { describeError, wrapperCallerSource } from '../errors.ts';
import { Scoped } from '../guard.ts';
import { intercept, observe } from '../intercept.ts';
import { now } from '../natives.ts';
import { emit } from '../outbox.ts';
import { limitText, snapshotState } from '../snapshot.ts';
import { afterWorking } from '../timing.ts';
import { isCurrent, noteError, noteReading, type Resource, resources } from './store.ts';

export const STALL_MS = 5000;
const FOLLOWED_EXPANSIONS = 50;

/** True while the hook itself is inside a resource's getter or list. */
export const ownAccess = new Scoped<true>();

/** Runs the getter for the panel. Never settles if it hangs, which is reported. */
export async function takeValue(resource: Resource): Promise<Snapshot> {
  const cancelStall = afterWorking(() => {
    if (!isCurrent(resource)) return;
    resource.lastError = `The getter has not answered in ${STALL_MS / 1000} s.`;
    emit({
      type: 'resource-error',
      uri: resource.uri,
      error: { name: '', message: resource.lastError },
      stalled: true,
    });
  }, STALL_MS);
  resource.openReads += 1;
  try {
    return snapshotState(await ownAccess.during(true, () => resource.read()));
  } finally {
    resource.openReads -= 1;
    cancelStall();
  }
}

/** Resolves true if the value was news. */
export async function readResource(resource: Resource, via: 'read' | 'reread'): Promise<boolean> {
  const { pushes } = resource;
  try {
    const value = await takeValue(resource);
    // A push during the read is newer than what the read returned.
    return isCurrent(resource) && resource.pushes === pushes && noteReading(resource, value, via);
  } catch (error) {
    noteError(resource, error, via === 'read');
    return false;
  }
}

type Access = Omit<BodyOf<'resource-access'>, 'type' | 'access'>;

function logRead(proceed: () => unknown, access: Access, resource?: Resource): unknown {
  const pushes = resource?.pushes;
  return observe(proceed, {
    returned(result) {
      const value = snapshotState(result);
      emit({ type: 'resource-access', access: 'read', ...access, value });
      if (resource && isCurrent(resource) && resource.pushes === pushes) noteReading(resource, value, 'reread');
    },
    threw(error) {
      emit({ type: 'resource-access', access: 'read', ...access, error: describeError(error) });
      if (resource) noteError(resource, error);
    },
  });
}

export async function readOnRequest({ uri, expanded }: Extract<Command, { type: 'read' }>): Promise<void> {
  const resource = resources.get(uri);
  if (!resource) return;
  if (!expanded) {
    await readResource(resource, 'read');
    return;
  }
  resource.expansions = [...(resource.expansions ?? []).slice(1 - FOLLOWED_EXPANSIONS), expanded];
  await readExpansion(resource, expanded);
}

export async function readExpansion(resource: Resource, expanded: Expansion, notified?: true): Promise<void> {
  const access = {
    uri: limitText(expanded.uri),
    template: resource.uri,
    caller: 'panel',
    time: now(),
    notified,
  } as const;
  await logRead(() => ownAccess.during(true, () => resource.read(expanded)), access);
}

/** Both resource contracts spell this method the same way. */
export function watchReads(context: object): void {
  intercept(context, 'readResource', (proceed, [uri]) => {
    if (ownAccess.current || typeof uri !== 'string') return proceed();
    const access = { uri: limitText(uri), caller: 'page', source: wrapperCallerSource(), time: now() } as const;
    return logRead(proceed, access, resources.get(uri));
  });
}
