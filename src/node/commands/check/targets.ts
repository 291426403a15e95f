import { existsSync } from 'node:fs';
import { plural } from '../../../common/format.ts';
import { messageOf } from '../../../common/text.ts';
import { findingsIn } from '../../../engine/audit/auditor.ts';
import type { Finding as AuditFinding } from '../../../engine/audit/types.ts';
import { surfaceOf } from '../../../engine/model/surface.ts';
import type { Model } from '../../../engine/model/types.ts';
import type { Session } from '../../../engine/session/session.ts';
import { callItem, findingItem, resourceItem, toolItem } from '../../library/items.ts';
import type { Call, Finding, Resource, Tool } from '../../library/types.ts';
import type { Tab } from '../shared/browser.ts';
import { openRecording, type PageScript } from '../shared/inputs.ts';
import { countRegistered, openPage, redirectNote, whyEmpty } from '../shared/open-page.ts';
import { progress } from '../shared/terminal.ts';

/** What came of one page or recording. */
export interface Checked {
  /** The page's URL, or the recording's file. */
  target: string;
  tools: Tool[];
  resources: Resource[];
  calls: Call[];
  findings: Finding[];
  notes: string[];
  /** Set if it never had a tool or a resource: the likely reason. */
  empty?: string;
  /** Why it could not be checked, or not all of it. */
  problem?: string;
}

/** A name that is no address is a file even if it is missing, so that the message is about a file. */
export function isFile(target: string): boolean {
  if (/^https?:\/\//i.test(target)) return false;
  return /^[./\\~]|^[^:]*\.(jsonl?|ndjson|har|txt)$/i.test(target) || existsSync(target);
}

export function unchecked(target: string, error: unknown): Checked {
  return { target, tools: [], resources: [], calls: [], findings: [], notes: [], problem: messageOf(error) };
}

/** Every tool and resource that was registered, as it was last defined, and every call. A visit may have left its page. */
function registeredIn(model: Model): Pick<Checked, 'tools' | 'resources' | 'calls'> {
  const { tools, resources } = surfaceOf(model);
  const withGone = <Item extends { id: string }>(live: Item[], logs: Map<string, { latest?: Item }>): Item[] => {
    const ids = new Set(live.map(({ id }) => id));
    return [...live, ...[...logs.values()].flatMap(({ latest }) => (latest && !ids.has(latest.id) ? [latest] : []))];
  };
  return {
    tools: withGone(tools, model.toolLogs).map(toolItem),
    resources: withGone(resources, model.resourceLogs).map(resourceItem),
    calls: model.rows.filter((row) => row.kind === 'call').map(callItem),
  };
}

/** The audit judges the definitions of live tools only. This keeps what it found in tools that go during `work`. */
async function faultsOfDepartedTools(session: Session, work: () => Promise<void>): Promise<AuditFinding[]> {
  const seen = new Map<string, AuditFinding>();
  let surface: unknown;
  const look = (): void => {
    if (surface === surfaceOf(session.model)) return;
    surface = surfaceOf(session.model);
    for (const found of findingsIn(session.log)) if (found.rule.tool ?? found.rule.pair) seen.set(found.key, found);
  };
  look();
  await work().finally(session.subscribe(look));
  const live = new Set(surfaceOf(session.model).tools.map(({ id }) => id));
  return [...seen.values()].filter(({ subject }) => !live.has(subject.id)).map((found) => ({ ...found, isPast: true }));
}

export async function checkPage(tab: Tab, url: string, exercise: PageScript | undefined): Promise<Checked> {
  const { page, lens, session } = tab;
  await openPage(tab, url);
  const notes = [redirectNote(tab, url) ?? []].flat();
  let found: Finding[] = [];
  const audit = async (): Promise<void> => {
    await exercise?.({ page, lens, url });
    progress(`Auditing ${url}`);
    found = await lens.findings();
  };
  const departed = await faultsOfDepartedTools(session, audit);
  const empty = countRegistered(session.model) === 0 ? await whyEmpty(tab) : undefined;
  const findings = [...found, ...departed.map(findingItem)];
  return { target: url, ...registeredIn(session.model), findings, notes, empty };
}

export async function checkRecording(file: string): Promise<Checked> {
  progress(`Reading ${file}`);
  const { header, log, problems } = await openRecording(file);
  const { messages } = log.model;
  // A server's messages, as `tap` records them, come with no page that could register anything.
  const isOfServer = header.streamed === true || messages[0]?.stdio === true;
  return {
    target: file,
    ...registeredIn(log.model),
    findings: findingsIn(log).map(findingItem),
    notes: messages.length > 0 || isOfServer ? [plural(messages.length, 'MCP message')] : [],
    empty: countRegistered(log.model) === 0 && !isOfServer ? 'None was registered while it was recorded.' : undefined,
    problem: problems.length > 0 ? `Could not read all of ${file}: ${problems.join(' ')}` : undefined,
  };
}
