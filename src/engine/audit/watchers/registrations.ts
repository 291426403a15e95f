import { idWithin } from '../../model/rows.ts';
import type { Model, PageDocument, RegistrationRow } from '../../model/types.ts';
import { toolKey } from '../../../events/digest.ts';
import type { EventOf } from '../../../events/events.ts';
import { Occurrences } from '../occurrences.ts';
import { RULES } from '../rules.ts';
import { REGISTRATION_HISTORY } from '../rules/registrations.ts';
import { subjectIn } from '../subjects.ts';
import type { Watcher } from './watcher.ts';

interface DocumentRecord {
  found: Occurrences;
  /** The latest registrations and removals of each tool and resource. */
  histories: Map<string, RegistrationRow[]>;
}

/** Reports on how the open documents register. A fault that is still there shows again at each load. */
export function watchRegistrations(model: Model): Watcher {
  const records = new Map<PageDocument, DocumentRecord>();
  let rowsSeen = 0;
  let deprecationsSeen = 0;

  function recordOf(document: PageDocument): DocumentRecord {
    const record = records.get(document) ?? { found: new Occurrences(), histories: new Map() };
    records.set(document, record);
    return record;
  }

  function checkRow(row: RegistrationRow): void {
    const { document, name, ordinal, time, source } = row;
    const { found, histories } = recordOf(document);
    const id = (row.tool ?? row.resource)?.id ?? idWithin(document, toolKey({ name }));
    const earlier = histories.get(id) ?? [];
    for (const rule of RULES) {
      for (const evidence of rule.registration?.(row, earlier) ?? []) {
        const occurrence = { ...evidence, time, row, source };
        found.add(rule, subjectIn(document, row.subject, id, name), { order: ordinal, document, occurrence });
      }
    }
    if (row.change !== 'rejected') histories.set(id, [...earlier, row].slice(-REGISTRATION_HISTORY));
  }

  function checkDeprecation(event: EventOf<'deprecated'>): void {
    const { id, doc, api, time, source } = event;
    const document = model.documents.get(doc);
    if (!document) return;
    const subject = subjectIn(document, 'page', idWithin(document, api), api);
    for (const rule of RULES) {
      for (const evidence of rule.deprecation?.(event) ?? []) {
        recordOf(document).found.add(rule, subject, { order: id, document, occurrence: { ...evidence, time, source } });
      }
    }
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
    findings: () => [...model.open].flatMap((document) => records.get(document)?.found.findings() ?? []),
  };
}
