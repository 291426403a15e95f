import { canonical, childPointer } from '../../../common/json.ts';
import { safetyOf } from '../../calls/tools.ts';
import type { Resource, Tool } from '../../model/types.ts';
import { isTooLarge, KEPT_OCCURRENCES } from '../limits.ts';
import { checkableSchema } from '../schema-nodes.ts';
import { findingKey, subjectIn } from '../../model/findings.ts';
import type { Finding, Rule, Subject } from '../types.ts';
import { type BaselinePage, type BaselineResource, type BaselineTool, sortedSchema } from './format.ts';
import { entryKey, type Offer, pageName, resourceEntry, toolEntry } from './pages.ts';
import { type Change, changeAt, schemaChanges } from './schema-changes.ts';

const UPDATE = 'write the baseline again, with check --baseline FILE --update.';

const BREAKING: Rule = {
  id: 'surface-changed',
  severity: 'error',
  basis: 'advice',
  title: 'A change can break agents',
  reason: 'A call that worked against the baseline could now fail, or is less safe to make.',
  fix: `Undo the change. If it is meant, ${UPDATE}`,
};

/** By the kind of change, the gravest first. */
const RULES: Record<Change['kind'], Rule> = {
  breaking: BREAKING,
  unchecked: {
    ...BREAKING,
    title: 'It could not be compared with the baseline',
    reason: 'A call that worked against the baseline may now fail. That could be neither shown nor ruled out.',
    fix: `Check the change yourself. If it is meant, ${UPDATE}`,
  },
  other: {
    ...BREAKING,
    severity: 'warning',
    title: 'It differs from the baseline',
    reason: 'Agents choose and call tools by these definitions, so they may now act differently.',
    fix: `If the change is meant, ${UPDATE}`,
  },
};

const UNREADABLE: Change = {
  pointer: '/inputSchema',
  text: 'The schema is too large to read, or is a library’s object and not JSON Schema.',
  fix: 'Register the tool with plain JSON Schema, in a definition of under 1 MB.',
  kind: 'unchecked',
};

/** What an agent loses when one of these is no longer true. */
const SAFEGUARDS = new Map([
  ['readOnlyHint', 'It is no longer read-only'],
  ['idempotentHint', 'It is no longer safe to repeat'],
  ['untrustedContentHint', 'Its result is no longer marked as untrusted'],
]);

function plainChanges<Entry extends object>(before: Entry, after: Entry, members: (keyof Entry & string)[]): Change[] {
  return members
    .filter((member) => canonical(before[member]) !== canonical(after[member]))
    .map((member) => changeAt(`/${member}`, before[member], after[member]));
}

function hintChanges(before: Record<string, unknown> = {}, after: Record<string, unknown> = {}): Change[] {
  const [was, is] = [before, after].map((hints) => safetyOf(hints) === 'destructive');
  return [...new Set([...Object.keys(before), ...Object.keys(after)])].flatMap((hint) => {
    const isLost = before[hint] === true && after[hint] !== true;
    const isWarning = hint === 'destructiveHint' || hint === 'consequentialHint';
    let harm = isLost ? SAFEGUARDS.get(hint) : undefined;
    if (isWarning && is && !was && after[hint] === true) harm = 'It has become destructive';
    // Each of the two reaches agents that the other does not.
    if (isWarning && isLost && (!is || hint === 'consequentialHint')) harm = 'Agents are no longer told to ask first';
    const isSame = canonical(before[hint]) === canonical(after[hint]);
    return isSame ? [] : [changeAt(childPointer('/annotations', hint), before[hint], after[hint], harm)];
  });
}

function toolChanges(before: BaselineTool, after: BaselineTool, live: Tool): Change[] {
  const isUnreadable = isTooLarge(live.definition) || checkableSchema(live, 'inputSchema') !== live.inputSchema;
  const inSchema = (member: 'inputSchema' | 'outputSchema'): Change[] =>
    schemaChanges(sortedSchema(before[member]), after[member], member);
  return [
    ...plainChanges(before, after, ['title', 'description']),
    ...hintChanges(before.annotations, after.annotations),
    ...(isUnreadable ? [UNREADABLE] : inSchema('inputSchema')),
    ...inSchema('outputSchema'),
  ];
}

function findingsOn(subject: Subject, changes: Change[], live?: Tool | Resource): Finding[] {
  return Object.entries(RULES).flatMap(([kind, rule]) => {
    const own = changes.filter((change) => change.kind === kind);
    const occurrences = own.slice(0, KEPT_OCCURRENCES).map((change) => ({ ...change, source: live?.source }));
    const key = `${findingKey(rule.id, subject)} ${kind}`;
    return own.length > 0 ? [{ key, rule, subject, count: own.length, occurrences, isPast: false }] : [];
  });
}

function compareAll<Live extends Tool | Resource, Entry extends BaselineTool | BaselineResource>(
  kind: 'tool' | 'resource',
  recorded: Entry[],
  live: Live[],
  entryOf: (live: Live) => Entry,
  changesOf: (before: Entry, after: Entry, live: Live) => Change[],
): Finding[] {
  const nameOf = (entry: BaselineTool | BaselineResource): string => ('uri' in entry ? entry.uri : entry.name);
  const before = new Map(recorded.map((entry) => [entryKey(entry), entry]));
  const now = new Map(live.map((each) => ({ each, entry: entryOf(each) })).map((pair) => [entryKey(pair.entry), pair]));
  const gone = [...before].flatMap(([key, entry]) => {
    const change = changeAt(undefined, nameOf(entry), undefined, `The ${kind} is gone`);
    return now.has(key) ? [] : findingsOn({ kind, id: key, name: nameOf(entry), frame: entry.frame }, [change]);
  });
  const others = [...now].flatMap(([key, { each, entry }]) => {
    const old = before.get(key);
    const changes = old ? changesOf(old, entry, each) : [changeAt(undefined, undefined, nameOf(entry))];
    return findingsOn(subjectIn(each.document, kind, each.id, nameOf(entry)), changes, each);
  });
  return [...gone, ...others];
}

/** The `surface-changed` findings of a page against its entry in a baseline, errors first. */
export function changesSince(page: BaselinePage | undefined, { url, tools, resources }: Offer): Finding[] {
  if (!page) {
    const name = pageName(url);
    const text = 'The baseline does not have this page.';
    return findingsOn({ kind: 'page', id: name, name }, [{ text, kind: 'other' }]);
  }
  const findings = [
    ...compareAll('tool', page.tools, tools, toolEntry, toolChanges),
    ...compareAll('resource', page.resources, resources, resourceEntry, (before, after) =>
      plainChanges(before, after, ['name', 'description', 'mimeType']),
    ),
  ];
  return Object.values(RULES).flatMap((wanted) => findings.filter(({ rule }) => rule === wanted));
}
