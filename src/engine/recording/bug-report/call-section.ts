import type { Difference } from '../../../common/diff.ts';
import { formatPath } from '../../../common/diff-words.ts';
import { firstOf, formatDuration, plural } from '../../../common/format.ts';
import { codeBlock, codeSpan } from '../../../common/markdown.ts';
import { addressAndLine, placeOf, type Source } from '../../../common/stack.ts';
import { clip, headlineOf, quote } from '../../../common/text.ts';
import { chainOf, type ErrorInfo, type Snapshot } from '../../../events/values.ts';
import { CALLERS } from '../../calls/calls.ts';
import { answerOf } from '../../calls/next-page.ts';
import { describeRequest } from '../../calls/story.ts';
import { frameLabel } from '../../model/surface.ts';
import type { CallLog, CallRequest, CallRow, ValueRow } from '../../model/types.ts';
import { effectsOf } from '../../resources/call-effects.ts';
import { differencesBetween, summaryOf } from '../../resources/values.ts';

/** A tracker takes some 65,000 characters, and a reader fewer. */
const VALUE_LENGTH = 2000;
const LISTED = 20;
const DIFF_VALUE_LENGTH = 200;

function listed<Item>(items: readonly Item[], lineOf: (item: Item) => string, omitted = 0): string[] {
  return firstOf(items.slice(0, LISTED).map(lineOf), LISTED, omitted + Math.max(items.length - LISTED, 0));
}

function part(title: string, lines: string[]): string[] {
  return lines.length > 0 ? [`**${title}**`, lines.map((line) => `- ${line}`).join('\n')] : [];
}

export function sourceText(source: Source): string {
  const place = placeOf(source);
  return `${codeSpan(addressAndLine(place))}${place.guess ? ' (a guess)' : ''}`;
}

function at(source: Source | undefined): string {
  return source ? ` at ${sourceText(source)}` : '';
}

function valuePart(title: string, snapshot: Snapshot | undefined): string[] {
  if (!snapshot) return [];
  if (snapshot.dropped) return [`**${title}:** not kept.`];
  const json = snapshot.json.trimEnd();
  const isCut = json.length > VALUE_LENGTH || snapshot.size !== undefined;
  const note = isCut ? ` (the start of ${plural(snapshot.size ?? json.length, 'character')})` : '';
  return [`**${title}**${note}`, codeBlock('json', clip(json, VALUE_LENGTH))];
}

function errorLines(error: ErrorInfo | undefined): string[] {
  return chainOf(error).map((thrown, index) => {
    const { members, source } = thrown;
    const words = codeSpan(headlineOf(thrown));
    return `${index > 0 ? 'caused by ' : ''}${words}${members ? ` with ${codeSpan(members.json)}` : ''}${at(source)}`;
  });
}

function requestLine(request: CallRequest, call: CallRow): string {
  const { duration, link, body, bodyCut, source } = request;
  const answer = body ? `: ${codeSpan(body)}${bodyCut ? ' (cut)' : ''}` : '';
  return `${codeSpan(describeRequest(request, call))} in ${formatDuration(duration)}${at(source)} (${link})${answer}`;
}

function logLine({ level, text, cut, source, link }: CallLog): string {
  return `${level}: ${codeSpan(text)}${cut ? ' (cut)' : ''}${at(source)} (${link})`;
}

function differenceLines(difference: Difference): string {
  const line = (sign: string, value: unknown): string =>
    `${sign} ${clip(formatPath(difference.path))}: ${quote(value, DIFF_VALUE_LENGTH)}`;
  return [
    ...(difference.op === 'add' ? [] : [line('-', difference.before)]),
    ...(difference.op === 'remove' ? [] : [line('+', difference.after)]),
  ].join('\n');
}

function changePart(row: ValueRow): string {
  const title = `**Changed** ${codeSpan(row.resource.uri)} (${row.link ?? 'inferred'})`;
  const differences = differencesBetween(row.resource, row.previous, row.value) ?? [];
  if (differences.length === 0) return `${title}: ${codeSpan(summaryOf(row))}`;
  return `${title}\n\n${codeBlock('diff', listed(differences, differenceLines).join('\n'))}`;
}

/** One call's story, as paragraphs of Markdown. */
export function callSection(call: CallRow): string[] {
  const { name, status, duration, document, tool, override, requests = [], logs = [], omitted } = call;
  const facts = [
    `Called by ${CALLERS[call.caller]}${at(call.source)}.`,
    !document.top && `In the frame ${codeSpan(frameLabel(document))}.`,
    tool?.source && `Defined${at(tool.source)}.`,
    override && `An override (${override.kind}) was in force.`,
    call.replaced && 'A later call of the form replaced it.',
    !call.traced && 'It was not traced, so requests and console lines may be missing.',
  ];
  const changes = effectsOf(call).flatMap((effect) => effect.changes);
  return [
    `### ${codeSpan(name)}: ${status}${duration === undefined ? '' : ` in ${formatDuration(duration)}`}`,
    facts.filter(Boolean).join(' '),
    ...valuePart('Input', call.input),
    ...valuePart('Output', answerOf(call)),
    ...part('Error', errorLines(call.error)),
    ...part('Thrown after the cancellation', errorLines(call.lateError)),
    ...part(
      'Requests',
      listed(requests, (request) => requestLine(request, call), omitted?.requests),
    ),
    ...part('Console', listed(logs, logLine, omitted?.logs)),
    ...listed(changes, changePart),
  ];
}
