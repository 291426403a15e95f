import * as v from 'valibot';
import { isRecord, parseJson } from '../../common/json.ts';
import { FORMAT, type Header, header, RecordingError, VERSION } from './format.ts';

/** Enough of a file's start to tell what it is. */
export const OPENING_LENGTH = 4096;

/** What a foreign file is, going by how it starts. The first match wins. */
const FOREIGN: [RegExp, string][] = [
  [/^(PK\p{Cc}{2}|\p{Cc}\ufffd\p{Cc})/u, 'It is a compressed archive. Unpack it, and import the .jsonl file inside.'],
  [/^(\ufffd\ufffd|.?\0.\0)/, 'It is not UTF-8 text. If an editor or a shell saved it as UTF-16, save it as UTF-8.'],
  [/[\0\ufffd]/, 'It is not a text file.'],
  [/^\{\s*"log"\s*:/, 'It looks like a HAR file, which the Network panel opens.'],
  [/^\{"id":-?\d+,"doc":/, 'It holds events, but the header that belongs on its first line is missing.'],
  [/"jsonrpc"\s*:/, 'It looks like MCP messages. To check those, open Protocol and choose “Check a message”.'],
  [/^</, 'It looks like HTML or XML. If it was downloaded, the link may have led to a page about the file.'],
];

const TRUNCATED = 'The recording is truncated inside its first line, so it holds no events.';

function refusal(opening: string, line: string): string {
  if (opening.includes(`"${FORMAT}"`) && /^[[{]/.test(opening)) {
    return opening === line && !line.endsWith('}')
      ? TRUNCATED
      : 'The recording has been reformatted, or its first line is damaged. It needs one JSON object on each line.';
  }
  if (opening.includes(`{"format":"${FORMAT}"`)) {
    return 'There is other text before the recording, such as a comment or a code fence. Delete all before {"format".';
  }
  if (`{"format":"${FORMAT}"`.startsWith(opening) && opening.length > 1) return TRUNCATED;
  const cause = FOREIGN.find(([pattern]) => pattern.test(opening))?.[1];
  return `This is not a WebMCP Lens recording. ${cause ?? `Its first line does not have "format":"${FORMAT}".`}`;
}

/** Reads the header from the start of a file, which has been trimmed of blank lines. */
export function readHeader(start: string): Header {
  const opening = start.slice(0, OPENING_LENGTH);
  const line = start.split('\n', 1)[0]?.trim() ?? '';
  const value = parseJson(line);
  if (!isRecord(value) || value['format'] !== FORMAT)
    throw new RecordingError(refusal(opening, line.slice(0, OPENING_LENGTH)));
  const { version } = value;
  if (typeof version === 'number' && version > VERSION) {
    throw new RecordingError(
      `This recording is in format version ${version}, from a newer WebMCP Lens. This one reads up to version ${VERSION}: update the extension to open it.`,
    );
  }
  const result = v.safeParse(header, value);
  if (result.success) return result.output;
  throw new RecordingError(
    `The recording’s first line is damaged: “${v.getDotPath(result.issues[0])}” is missing or wrong.`,
  );
}
