import type { Snapshot } from '../../../events/values.ts';
import { detach, soon } from '../guard.ts';
import { afterWorking } from '../timing.ts';
import { readExpansion, takeValue } from './reads.ts';
import { mayReread } from './rereader.ts';
import {
  isCurrent,
  noteError,
  notePush,
  noteReading,
  type Resource,
  resources,
  type Signal,
  signalNow,
  signalOfPush,
} from './store.ts';

// `notifications/resources/updated` holds only a URI, so the value is read as an agent would then read it.

/** A notification waits this long for its value, and is then logged without one. */
const VALUE_WAIT_MS = 1000;

interface Notice extends Signal {
  isLogged: boolean;
  cancelWait: () => void;
}

/** Each resource's latest notification, while a read is under way. */
const latest = new WeakMap<Resource, Notice>();

function log(resource: Resource, notice: Notice, value?: Snapshot): void {
  if (notice.isLogged) return;
  notice.isLogged = true;
  notice.cancelWait();
  if (isCurrent(resource)) notePush(resource, value, signalOfPush(resource, notice));
}

/** One read at a time, until one has begun after the last notification. */
async function catchUp(resource: Resource): Promise<void> {
  for (let notice = latest.get(resource); notice; notice = latest.get(resource)) {
    try {
      const value = await takeValue(resource);
      if (!notice.isLogged) log(resource, notice, value);
      else if (isCurrent(resource)) noteReading(resource, value, 'reread');
    } catch (error) {
      log(resource, notice);
      noteError(resource, error);
    }
    if (latest.get(resource) === notice) latest.delete(resource);
    // That value may already hold the next notification's change, which must not then count as unchanged.
    else resource.known = undefined;
  }
}

export function noteNotification(resource: Resource): void {
  const earlier = latest.get(resource);
  if (earlier) log(resource, earlier);
  if (!mayReread(resource) || resource.template) return notePush(resource, undefined);
  const notice: Notice = {
    ...signalNow(),
    isLogged: false,
    cancelWait: afterWorking(() => log(resource, notice), VALUE_WAIT_MS),
  };
  latest.set(resource, notice);
  // A re-read that is under way must not report this change as unpushed.
  resource.pushes += 1;
  // Not at once: the page may notify first and change its state on the next line.
  if (!earlier) soon(() => detach(catchUp(resource)));
}

/** Expansions that are about to be read again. */
const due = new Set<string>();

/** A template's expansion is followed once the panel has read it. */
export function rereadExpansion(uri: string): void {
  for (const template of resources.values()) {
    const expanded = template.expansions?.findLast((expansion) => expansion.uri === uri);
    if (!expanded || !mayReread(template) || due.has(uri)) continue;
    due.add(uri);
    soon(() => {
      due.delete(uri);
      detach(readExpansion(template, expanded, true));
    });
  }
}
