import { type Credential, maskCredentials } from '../../common/credentials.ts';
import { writeExact } from '../../common/exact-json.ts';
import { firstOf, plural } from '../../common/format.ts';
import { placeOf } from '../../common/stack.ts';
import { clip } from '../../common/text.ts';
import { describeSource } from '../../engine/replay/carried-values.ts';
import { describeMismatch, describePath, masked } from '../../engine/replay/differences.ts';
import { type ReplayEntry, tally } from '../../engine/replay/replay.ts';
import { mapLeaves } from '../../engine/replay/values.ts';
import { callItem } from '../../engine/report/items.ts';
import type { Entry, Report } from './shared/report.ts';

export interface Replayed {
  file: string;
  steps: ReplayEntry[];
  notes: string[];
  /** Those of the recording and of the run, which no report may repeat. */
  credentials?: Credential[];
  /** Why it could not be replayed. */
  problem?: string;
}

const LISTED_DIFFERENCES = 10;
const FIXES = {
  compared: 'If this build is healthy, replay with --learn, which saves the places that vary in the recording.',
  unsure: 'Replay the recording in the panel, say there which value the argument takes, and export it again.',
};

function reasonOf({ state }: ReplayEntry): string | undefined {
  return 'reason' in state ? state.reason : state.phase === 'queued' ? 'An earlier step could not run.' : undefined;
}

function entryOf(replayed: ReplayEntry, known: Credential[]): Entry {
  const { index, step, call, status, mismatches, values } = replayed;
  const subject = `Step ${index + 1}, ${step.call.name}`;
  const reason = reasonOf(replayed);
  const uses = [...(call ? values : [])].map(
    ([each, value]) => `Used ${clip(writeExact(maskCredentials(value, known)), 100)} from ${describeSource(each)}`,
  );
  const { added = [], removed = [] } = call?.page ?? {};
  const lines = [...added.map((line) => `+ ${line}`), ...removed.map((line) => `− ${line}`)];
  const text = lines.length > 0 ? [`Page text, not compared: ${clip(maskCredentials(lines.join(' '), known))}`] : [];
  const sorted = mismatches.toSorted((a, b) => Number('doubt' in a) - Number('doubt' in b));
  const [first, ...others] = firstOf(
    sorted.map((mismatch) => describeMismatch(mismatch, false, known)),
    LISTED_DIFFERENCES,
  );
  const source = call?.error?.source ?? call?.tool?.source;
  const failure = {
    subject,
    failed: true,
    tool: step.call.name,
    place: source && placeOf(source),
    details: [...others, ...uses, ...text],
  };
  const fix = first ? FIXES.compared : FIXES.unsure;
  if (status === 'unsure')
    return { ...failure, level: 'warning', title: `Unsure. ${first ?? `Not run. ${reason}`}`, fix };
  if (reason) return { ...failure, level: status === 'failed' ? 'error' : 'skipped', title: `Not run. ${reason}` };
  if (first) return { ...failure, level: 'error', title: first };
  const title = replayed.hasFailed ? 'Failed as before' : 'Same';
  return { subject, level: 'ok', failed: false, title, details: failure.details };
}

export function replayReport(results: Replayed[]): Report {
  const sections = results.map(({ file, steps, notes, problem, credentials = [] }) => {
    const entries = steps.map((step) => entryOf(step, credentials));
    return maskCredentials({ title: file, notes, entries, problem }, credentials);
  });
  const statuses = results.flatMap(({ steps }) => steps.map(({ status }) => status));
  const problems = results.filter(({ problem }) => problem).length;
  return {
    title: 'webmcp-lens replay',
    sections,
    passed: problems === 0 && statuses.every((status) => status === 'same'),
    summary: tally(statuses) + (problems > 0 ? `. ${plural(problems, 'file')} could not be replayed` : ''),
  };
}

function itemOf(replayed: ReplayEntry, known: Credential[] = []): object {
  const { index, step, call, status, mismatches, values } = replayed;
  const item = {
    number: index + 1,
    tool: step.call.name,
    status: call || status === 'unsure' ? status : 'not-run',
    reason: reasonOf(replayed) ?? (status === 'unsure' ? mismatches[0]?.doubt : undefined),
    callStatus: call?.status,
    page: call && callItem(call).page,
    differences: mismatches
      .map((each) => masked(each, known))
      .map((mismatch) => ({
        path: describePath(mismatch.path),
        expected: 'before' in mismatch ? mismatch.before : undefined,
        actual: 'after' in mismatch ? mismatch.after : undefined,
        unsure: mismatch.doubt,
      })),
    carried: [...(call ? values : [])].map(([each, value]) => ({
      from: describeSource(each),
      recorded: each.sources[0]?.value,
      value,
    })),
  };
  // A number that JSON readers would change, such as `1.10`, is given as text.
  const written = mapLeaves(item, (leaf) => (typeof leaf === 'symbol' ? leaf.description : leaf)) as object;
  return maskCredentials(written, known);
}

/** The JSON report: the steps of all files in one list, each with its `file`. */
export function replayData(results: Replayed[]): object {
  return {
    files: results.map(({ file, notes, problem }) => ({ file, notes, problem })),
    steps: results.flatMap(({ file, steps, credentials }) =>
      steps.map((step) => ({ file, ...itemOf(step, credentials) })),
    ),
  };
}
