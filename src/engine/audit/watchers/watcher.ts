import type { EventLog } from '../../log/event-log.ts';
import type { Finding } from '../types.ts';

export type AuditedLog = Pick<EventLog, 'model' | 'events' | 'droppedPayloads'>;

/** Applies rules to one part of a model, and remembers how far it has got. */
export interface Watcher {
  /** Catches up with the model. It pauses after each small step, and the model may change during a pause. */
  catchUp(): Generator<void>;
  findings(): Finding[];
}
