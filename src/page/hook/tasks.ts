// Tells whether two things happen in one task, with no wait between. The browser does not say where a task ends, and
// a timer of ours might run after one of the page's. So a task is followed only while it provably lasts.

/** How many microtasks after the latest question a task is still known. Stores and frameworks need a few. */
const MICROTASKS = 32;

let task = 0;
let microtasksLeft = 0;
let isFollowing = false;
/** The latest event of a person's. All of its listeners run in one task. */
let gesture: Event | undefined;
let isInGesture = false;

async function follow(): Promise<void> {
  isFollowing = true;
  // oxlint-disable-next-line typescript/await-thenable
  for (; microtasksLeft > 0; microtasksLeft--) await undefined;
  isFollowing = false;
}

/** Two answers are equal only within one task, and with no gesture, navigation or start of a call between. */
export function currentTask(): number {
  const isDispatching = (gesture?.eventPhase ?? 0) !== 0;
  if (!isFollowing && !(isInGesture && isDispatching)) task += 1;
  isInGesture = isDispatching;
  microtasksLeft = MICROTASKS;
  if (!isFollowing) void follow();
  return task;
}

/** The task that is running, if something has asked for it already. This costs nothing. */
export function knownTask(): number | undefined {
  return isFollowing ? task : undefined;
}

/** Something new begins, even if the task goes on. */
export function splitTask(event?: Event): void {
  task += 1;
  if (event?.isTrusted) gesture = event;
}
