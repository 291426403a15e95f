import { printable } from '../../../common/escapes.ts';
import { getOrCreate } from '../../../common/maps.ts';
import { isLibraryUrl } from '../../../common/stack.ts';
import { clip } from '../../../common/text.ts';
import { type Entry, formatLocation, type Location, type Report } from '../../../engine/report/report.ts';
import type { Repository } from './repository.ts';

/** Gravest first, since GitHub shows only the first few of a step. */
const COMMANDS = ['error', 'warning', 'notice'] as const;
const LINE_LENGTH = 1000;

function escaped(text: string, signs: RegExp): string {
  return printable(clip(text, LINE_LENGTH)).replaceAll(signs, encodeURIComponent);
}

function commandOf({ level, failed }: Entry): (typeof COMMANDS)[number] | undefined {
  if (level === 'error' || level === 'warning') return level;
  if (failed) return 'error';
  return level === 'note' ? 'notice' : undefined;
}

function annotation(command: string, properties: Record<string, string | number | undefined>, lines: string[]): string {
  const given = Object.entries(properties).filter(([, value]) => value !== undefined);
  const list = given.map(([name, value]) => `${name}=${escaped(String(value), /[%:,]/g)}`);
  return `::${command} ${list.join(',')}::${lines.map((line) => escaped(line, /%/g)).join('%0A')}`;
}

/** A pull request shows only its own files, so the tool's line is better than a place in a bundle or a library. */
function fileOf({ place, tool }: Entry, repository: Repository): Location | undefined {
  if (place && !URL.canParse(place.url) && !isLibraryUrl(`/${place.url}`)) return place;
  return tool === undefined ? undefined : repository.whereNamed(tool);
}

function entryAnnotation(command: string, entry: Entry, inFile: Location | undefined): string {
  const { subject, title, code, details = [], place, fix } = entry;
  const at = place && place !== inFile && `At ${formatLocation(place)}`;
  const heading = code ? `${subject}: ${code}` : subject;
  const lines = [title, ...details, at, fix && `Fix: ${fix}`].flatMap((line) => line || []);
  return annotation(command, { file: inFile?.url, line: inFile?.line, col: inFile?.column, title: heading }, lines);
}

/** GitHub's workflow commands. What several pages share, as a layout's tool, is one annotation. */
export function reportAnnotations({ sections }: Report, repository: Repository): string[] {
  const titlesByAnnotation = new Map<string, Set<string>>();
  for (const command of COMMANDS) {
    for (const { title, entries } of sections) {
      for (const entry of entries.filter((each) => commandOf(each) === command)) {
        const text = entryAnnotation(command, entry, fileOf(entry, repository));
        getOrCreate(titlesByAnnotation, text, () => new Set()).add(title);
      }
    }
  }
  return [
    ...sections.flatMap(({ title, problem }) => (problem ? annotation('error', { title }, [problem]) : [])),
    ...[...titlesByAnnotation].map(([text, titles]) => `${text}%0A${escaped(`In ${[...titles].join(', ')}`, /%/g)}`),
  ];
}
