import { trafficOf } from '../../mcp/live-traffic.ts';
import type { Model } from '../../model/types.ts';
import { Occurrences } from '../occurrences.ts';
import { RULES } from '../rules.ts';
import type { Subject } from '../types.ts';
import type { Watcher } from './watcher.ts';

const MESSAGE_RULES = RULES.filter((rule) => rule.message);

export function watchMessages(model: Model): Watcher {
  // trafficOf reads all that is new in one go, so it is shown a model that gains one message at a time.
  const paced: Model = { ...model, messages: [] };
  let found = new Occurrences();

  return {
    *catchUp() {
      const fresh = model.messages.slice(paced.messages.length);
      if (fresh.length === 0) return;
      for (const event of fresh) {
        paced.messages.push(event);
        trafficOf(paced);
        yield;
      }
      // A message can be cleared by a later one, such as a request that was reported after its response.
      const next = new Occurrences();
      for (const [message, exchange] of trafficOf(paced).invalid) {
        const { ref: event } = message;
        if (event.payload.dropped) continue;
        const subject: Subject = { kind: 'connection', id: event.connection, name: event.connection };
        const leadsTo = { time: event.time, message: event };
        const sighting = { order: event.id, document: model.documents.get(event.doc), leadsTo };
        for (const rule of MESSAGE_RULES) next.add(rule, subject, sighting, rule.message?.(message, exchange));
        yield;
      }
      found = next;
    },
    findings: () => found.findings(),
  };
}
