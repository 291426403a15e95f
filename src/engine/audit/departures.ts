// The audit judges the definitions of live tools only. A check of a whole visit also wants those that have gone.
import { EventLog } from '../log/event-log.ts';
import { surfaceOf } from '../model/surface.ts';
import { findingsIn } from './auditor.ts';
import type { Finding } from './types.ts';

export class Departures {
  readonly #log: EventLog;
  /** By tool, the faults of its definition when it was last seen. */
  readonly #faults = new Map<string, Finding[]>();
  #surface: unknown;

  constructor(log: EventLog) {
    this.#log = log;
  }

  /** Notes the faults of the tools that are live now. */
  look(): void {
    const surface = surfaceOf(this.#log.model);
    if (surface === this.#surface) return;
    this.#surface = surface;
    for (const { id } of surface.tools) this.#faults.set(id, []);
    for (const found of findingsIn(this.#log)) {
      if (found.rule.tool ?? found.rule.pair) this.#faults.get(found.subject.id)?.push(found);
    }
  }

  /** Those of the tools that have gone, and that the audit does not still report. */
  faults(): Finding[] {
    const live = new Set(surfaceOf(this.#log.model).tools.map(({ id }) => id));
    const reported = new Set(findingsIn(this.#log).map(({ key }) => key));
    return [...this.#faults]
      .flatMap(([id, faults]) => (live.has(id) ? [] : faults))
      .filter(({ key }) => !reported.has(key))
      .map((found) => ({ ...found, isPast: true }));
  }
}

export function faultsOfLeftPages({ events, model }: EventLog): Finding[] {
  // Going through the log again is needless if every tool is still there.
  if (new Set(surfaceOf(model).tools.map(({ id }) => id)).size === model.toolLogs.size) return [];
  const log = new EventLog();
  const departures = new Departures(log);
  for (const event of events) {
    if (event.type === 'navigated' || event.type.startsWith('document-')) departures.look();
    log.append(event);
  }
  return departures.faults();
}
