import { writeExact } from '../../../common/exact-json.ts';
import { firstOf, plural } from '../../../common/format.ts';
import { clip } from '../../../common/text.ts';
import { describeOrigin } from '../../../engine/replay/carried-values.ts';
import { describeDifference, describePath } from '../../../engine/replay/differences.ts';
import { hasFailed, stepStatus, tally } from '../../../engine/replay/replay.ts';
import { mapLeaves } from '../../../engine/replay/values.ts';
import type { Entry, Report } from '../shared/report.ts';
import type { Replayed, ReplayedStep } from './replay-file.ts';

const LISTED_DIFFERENCES = 10;

function reasonOf({ state }: ReplayedStep): string | undefined {
  return 'reason' in state ? state.reason : state.phase === 'queued' ? 'An earlier step could not run.' : undefined;
}

function entryOf(replayed: ReplayedStep, index: number): Entry {
  const { step, state, differences, carried } = replayed;
  const subject = `Step ${index + 1}, ${step.call.name}`;
  const reason = reasonOf(replayed);
  if (reason)
    return {
      subject,
      level: state.phase === 'failed' ? 'error' : 'skipped',
      failed: true,
      title: `Not run. ${reason}`,
    };
  const uses = carried.map(([carry, value]) => `Used ${clip(writeExact(value), 100)} from ${describeOrigin(carry)}`);
  const [first, ...others] = firstOf(differences.map(describeDifference), LISTED_DIFFERENCES);
  if (!first)
    return {
      subject,
      level: 'ok',
      failed: false,
      title: hasFailed(state) ? 'Failed as before' : 'Same',
      details: uses,
    };
  return { subject, level: 'error', failed: true, title: first, details: [...others, ...uses] };
}

export function replayReport(results: Replayed[]): Report {
  const sections = results.map(({ file, steps, notes, problem }) => ({
    title: file,
    notes,
    entries: steps.map(entryOf),
    problem,
  }));
  const statuses = results.flatMap(({ steps }) =>
    steps.map(({ state, differences }) => stepStatus(state, differences)),
  );
  const problems = results.filter(({ problem }) => problem).length;
  return {
    title: 'webmcp-lens replay',
    sections,
    passed: problems === 0 && statuses.every((status) => status === 'same'),
    summary: tally(statuses) + (problems > 0 ? `. ${plural(problems, 'file')} could not be replayed` : ''),
  };
}

/** A number that JSON readers would change, such as `1.10`, is given as text. */
function plain(value: unknown): unknown {
  return mapLeaves(value, (leaf) => (typeof leaf === 'symbol' ? leaf.description : leaf));
}

function itemOf(replayed: ReplayedStep, index: number): object {
  const { step, state, differences, carried } = replayed;
  return {
    number: index + 1,
    tool: step.call.name,
    status: state.phase === 'compared' ? stepStatus(state, differences) : 'not-run',
    reason: reasonOf(replayed),
    callStatus: state.phase === 'compared' ? state.actual.status : undefined,
    differences: differences.map((difference) => ({
      path: describePath(difference.path),
      expected: 'before' in difference ? plain(difference.before) : undefined,
      actual: 'after' in difference ? plain(difference.after) : undefined,
    })),
    carried: carried.map(([carry, value]) => ({
      from: describeOrigin(carry),
      recorded: plain(carry.value),
      value: plain(value),
    })),
  };
}

/** The JSON report: the steps of all files in one list, each with its `file`. */
export function replayData(results: Replayed[], passed: boolean): object {
  return {
    passed,
    files: results.map(({ file, notes, problem }) => ({ file, notes, problem })),
    steps: results.flatMap(({ file, steps }) => steps.map((step, index) => ({ file, ...itemOf(step, index) }))),
  };
}
