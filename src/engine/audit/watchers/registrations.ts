import { getOrCreate, memoize } from '../../../common/maps.ts';
import { idWithin } from '../../model/rows.ts';
import type { Model, PageDocument, RegistrationRow } from '../../model/types.ts';
import { toolKey } from '../../../events/digest.ts';
import type { EventOf } from '../../../events/events.ts';
import { mends } from '../../../events/refusals.ts';
import { type GroupEntry, Occurrences } from '../occurrences.ts';
import { RULES } from '../rules.ts';
import { REGISTRATION_HISTORY } from '../rules/registrations.ts';
import { subjectIn } from '../subjects.ts';
import type { Watcher } from './watcher.ts';

interface DocumentRecord {
  found: Occurrences;
  /** The latest registrations and removals of each tool and resource. */
  histories: Map<string, RegistrationRow[]>;
  /** By name, what each rejection raised, until it is mended. */
  rejections: Map<string, Map<RegistrationRow, GroupEntry[]>>;
}

/** Reports on how the open documents register. A fault that is still there shows again at each load. */
export function watchRegistrations(model: Model): Watcher {
  const recordOf = memoize<PageDocument, DocumentRecord>(() => ({
    found: new Occurrences(),
    histories: new Map(),
    rejections: new Map(),
  }));
  let rowsSeen = 0;
  let deprecationsSeen = 0;

  function checkRow(row: RegistrationRow): void {
    const { document, name, ordinal, time, source, times } = row;
    const { found, histories, rejections } = recordOf(document);
    const id = (row.tool ?? row.resource)?.id ?? idWithin(document, toolKey({ name }));
    const earlier = histories.get(id) ?? [];
    const subject = subjectIn(document, row.subject, id, name);
    const form = row.formIndex === undefined ? undefined : row;
    const leadsTo = { time, row: row.carried ? undefined : row, form, source };
    const sighting = { order: ordinal, document, times, leadsTo };
    const entries = RULES.flatMap((rule) => found.add(rule, subject, sighting, rule.registration?.(row, earlier)));
    if (row.change === 'rejected') return void getOrCreate(rejections, name, () => new Map()).set(row, entries);
    const standing = rejections.get(name);
    histories.set(id, [...earlier, row].slice(-REGISTRATION_HISTORY));
    if (!standing || !row.tool || row.change === 'removed') return;
    for (const [rejected, raised] of standing) {
      if (!mends(row, rejected)) continue;
      standing.delete(rejected);
      for (const entry of raised) found.remove(entry);
    }
  }

  function checkDeprecation(event: EventOf<'deprecated'>): void {
    const { id, doc, api, time, source } = event;
    const document = model.documents.get(doc);
    if (!document) return;
    const subject = subjectIn(document, 'page', idWithin(document, api), api);
    const sighting = { order: id, document, leadsTo: { time, source } };
    for (const rule of RULES) recordOf(document).found.add(rule, subject, sighting, rule.deprecation?.(event));
  }

  return {
    *catchUp() {
      for (const row of model.made.slice(rowsSeen)) {
        rowsSeen += 1;
        if (row.kind !== 'registration') continue;
        checkRow(row);
        yield;
      }
      for (const event of model.deprecations.slice(deprecationsSeen)) {
        deprecationsSeen += 1;
        checkDeprecation(event);
        yield;
      }
    },
    findings: () => [...model.open].flatMap((document) => recordOf(document).found.findings()),
  };
}
