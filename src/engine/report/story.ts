// What a call did, before it has a format. A part that is added here shows in the bug report and in an agent's story.
import type { CallItem, EffectItem, ErrorItem, LogItem, RequestItem } from '../../common/items.ts';
import { formatDuration, headlineOf } from '../../common/text.ts';
import { isFaultLevel } from '../../events/digest.ts';
import { CALLERS } from '../calls/calls.ts';
import { describeDialog } from '../calls/page-change.ts';
import { isFailedRequest } from '../calls/story.ts';
import type { Location } from './report.ts';

export interface StoryLine {
  /** The page's text. */
  text: string;
  /** Our own words about it, such as "proven". */
  note?: string;
  place?: Location;
  /** More of the page's text, a line each. */
  details?: string[];
}

interface StoryPart {
  title: string;
  /** What went wrong comes first, since a long list is cut. */
  lines: StoryLine[];
  /** How many more lines there were than a call keeps. */
  omitted?: number;
}

function valueLines(value: unknown, isCut: boolean | undefined): StoryLine[] {
  if (value === undefined) return isCut ? [{ text: '…', note: 'not kept' }] : [];
  return [{ text: JSON.stringify(value), note: isCut ? 'cut' : undefined }];
}

function errorLines(error: ErrorItem | undefined): StoryLine[] {
  return (error ? [error, ...(error.causes ?? [])] : []).map((thrown, index) => ({
    text: headlineOf(thrown),
    note: index > 0 ? 'the cause' : undefined,
    place: thrown.source,
    details: thrown.members === undefined ? [] : [JSON.stringify(thrown.members)],
  }));
}

function requestLine({ summary, link, duration, source, body, bodyCut }: RequestItem): StoryLine {
  const details = body ? [bodyCut ? `${body}…` : body] : [];
  return { text: summary, note: `${link}, ${formatDuration(duration)}`, place: source, details };
}

function logLine({ level, text, cut, link, source }: LogItem): StoryLine {
  return { text: `${level}: ${text}${cut ? '…' : ''}`, note: link, place: source };
}

function changeLines({ uri, changes }: EffectItem): StoryLine[] {
  return changes.map(({ summary, link, diff }) => ({ text: `${uri}: ${summary}`, note: link, details: diff }));
}

function pageParts({ page }: CallItem): StoryPart[] {
  if (!page) return [];
  const { url, dialogs, toolsAdded, toolsRemoved, textAdded, textRemoved, link } = page;
  const changes = [
    ...dialogs.map((dialog) => `Dialog: ${describeDialog(dialog)}`),
    ...(url.from === url.to ? [] : [`Address: ${url.from} → ${url.to}`]),
    ...(toolsAdded.length > 0 ? [`Tools added: ${toolsAdded.join(', ')}`] : []),
    ...(toolsRemoved.length > 0 ? [`Tools removed: ${toolsRemoved.join(', ')}`] : []),
  ];
  const linesOf = (texts: string[]): StoryLine[] => texts.map((text) => ({ text }));
  return [
    { title: `Page (${link})`, lines: linesOf(changes) },
    { title: `Text added to the page (${link})`, lines: linesOf(textAdded) },
    { title: `Text removed from the page (${link})`, lines: linesOf(textRemoved) },
  ];
}

function faultsFirst<Item>(items: Item[], isFault: (item: Item) => boolean): Item[] {
  return [...items.filter(isFault), ...items.filter((item) => !isFault(item))];
}

/** `outcome` is such as "threw in 20 ms", and `facts` are sentences on how it was called. */
export function storyOf(call: CallItem): { outcome: string; facts: string[]; parts: StoryPart[] } {
  const { status, duration, frame, overridden, omitted } = call;
  const requests = faultsFirst(call.requests, isFailedRequest);
  const logs = faultsFirst(call.logs, ({ level }) => isFaultLevel(level));
  const page = pageParts(call);
  const isUnchanged = call.page && !call.page.cut && page.every(({ lines }) => lines.length === 0);
  const facts = [
    `Called by ${CALLERS[call.caller]}.`,
    frame !== 'top' && `In the frame ${frame}.`,
    overridden && `An override (${overridden}) was in force.`,
    call.replaced && 'A later call of the form replaced it.',
    call.traced && requests.length === 0 && 'It made no request.',
    call.page?.cut && 'What it changed on the page was cut.',
    isUnchanged && 'The page’s text, address and tools did not change.',
    !call.traced && 'It was not traced, so requests and console lines may be missing.',
  ];
  const parts = [
    { title: 'Input', lines: valueLines(call.input, call.inputCut).map((line) => ({ ...line, place: call.source })) },
    { title: 'Output', lines: valueLines(call.output, call.outputCut) },
    { title: 'Error', lines: errorLines(call.error) },
    { title: 'Thrown after the cancellation', lines: errorLines(call.lateError) },
    { title: 'Requests', lines: requests.map(requestLine), omitted: omitted?.requests },
    { title: 'Console', lines: logs.map(logLine), omitted: omitted?.logs },
    { title: 'Changes', lines: call.effects.flatMap(changeLines) },
    ...page,
  ];
  return {
    outcome: duration === undefined ? status : `${status} in ${formatDuration(duration)}`,
    facts: facts.filter((fact) => typeof fact === 'string'),
    parts: parts.filter(({ lines }) => lines.length > 0),
  };
}
