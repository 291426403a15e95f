import { elapsed } from './natives.ts';
import { noteWork } from './pauses.ts';

/** When this document last saw an action begin or end, and the calls that are running in it. */
export const activity = { lastAction: -Infinity, lastCallStart: -Infinity, runningCalls: 0 };

/** After this long, a call that is still running no longer explains what happens in the page. */
const CALL_REACH_MS = 2000;

export function noteAction(): void {
  activity.lastAction = elapsed();
  noteWork();
}

/** True while DOM events are more likely a tool's doing than a person's. */
export function isToolAtWork(): boolean {
  return activity.runningCalls > 0 && elapsed() - activity.lastCallStart < CALL_REACH_MS;
}
