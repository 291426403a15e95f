import { type Credential, maskCredentials } from '../../common/credentials.ts';
import { writeExact } from '../../common/json.ts';
import { placeOf } from '../../common/stack.ts';
import { clip, firstOf, plural } from '../../common/text.ts';
import { describeSource } from '../../engine/replay/carried-values.ts';
import { describeMismatch, describePath, masked } from '../../engine/replay/differences.ts';
import { type ReplayEntry, tally } from '../../engine/replay/replay.ts';
import { mapLeaves } from '../../engine/replay/values.ts';
import { callItem } from '../../engine/report/items.ts';
import { conclude, type Entry, type Format } from './shared/report.ts';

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
  const described = sorted.map((mismatch) => describeMismatch(mismatch, false, known));
  const [first, ...others] = firstOf(described, LISTED_DIFFERENCES);
  const source = call?.error?.source ?? call?.tool?.source;
  const details = [...others, ...uses, ...text];
  const failure = { subject, failed: true, tool: step.call.name, place: source && placeOf(source), details };
  const fix = first ? FIXES.compared : FIXES.unsure;
  if (status === 'unsure')
    return { ...failure, level: 'warning', title: `Unsure. ${first ?? `Not run. ${reason}`}`, fix };
  if (reason) return { ...failure, level: status === 'failed' ? 'error' : 'skipped', title: `Not run. ${reason}` };
  if (first) return { ...failure, level: 'error', title: first };
  const title = replayed.hasFailed ? 'Failed as before' : 'Same';
  return { subject, level: 'ok', failed: false, title, details };
}

function itemOf(replayed: ReplayEntry, known: Credential[]): object {
  const { index, step, call, status, mismatches, values } = replayed;
  const item = {
    number: index + 1,
    tool: step.call.name,
    status: call || status === 'unsure' ? status : 'not-run',
    reason: reasonOf(replayed) ?? (status === 'unsure' ? mismatches[0]?.doubt : undefined),
    callStatus: call?.status,
    page: call && callItem(call).page,
    differences: mismatches.map((each) => {
      const { before: expected, after: actual } = masked(each, known);
      return { path: describePath(each.path), expected, actual, unsure: each.doubt };
    }),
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

/** Prints the report, and gives the exit code. In JSON, the steps of all files are in one list, each with its `file`. */
export function concludeReplays(format: Format, results: Replayed[]): Promise<number> {
  const sections = results.map(({ file, steps, notes, problem, credentials = [] }) => {
    const entries = steps.map((step) => entryOf(step, credentials));
    return maskCredentials({ title: file, notes, entries, problem }, credentials);
  });
  const statuses = results.flatMap(({ steps }) => steps.map(({ status }) => status));
  const problems = results.filter(({ problem }) => problem).length;
  const passed = problems === 0 && statuses.every((status) => status === 'same');
  const summary = tally(statuses) + (problems > 0 ? `. ${plural(problems, 'file')} could not be replayed` : '');
  const files = results.map(({ file, notes, problem }) => ({ file, notes, problem }));
  const steps = results.flatMap(({ file, steps: all, credentials = [] }) =>
    all.map((step) => ({ file, ...itemOf(step, credentials) })),
  );
  return conclude(format, { title: 'webmcp-lens replay', sections, passed, summary }, { files, steps });
}
