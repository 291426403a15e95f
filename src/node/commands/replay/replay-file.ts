import { readFile } from 'node:fs/promises';
import type { Credential } from '../../../common/credentials.ts';
import { plural } from '../../../common/format.ts';
import type { Header, ReplayChoices } from '../../../engine/recording/format.ts';
import type { Recording } from '../../../engine/recording/read.ts';
import { recordingLine } from '../../../engine/recording/write.ts';
import { relocate, webUrl } from '../../../engine/replay/addresses.ts';
import { describeMark } from '../../../engine/replay/differences.ts';
import { Replay, REPLAY_RUN, type ReplayEntry, type ReplayQuestion } from '../../../engine/replay/replay.ts';
import { type ReplayStep, replaySteps } from '../../../engine/replay/steps.ts';
import { knownCredentials } from '../../../engine/report/known-credentials.ts';
import { OVERDUE_CALL_MS } from '../../../events/limits.ts';
import { personAt } from '../../library/person.ts';
import { requireWritable, writeWhole } from '../../write-whole.ts';
import type { Tab } from '../shared/browser.ts';
import { openRecording } from '../shared/inputs.ts';
import { countRegistered, openPage, whyEmpty } from '../shared/open-page.ts';
import { progress } from '../shared/terminal.ts';

export interface ReplayFlags {
  baseUrl?: string;
  destructive?: boolean;
  learn?: boolean;
}

/** A recording that can be replayed. */
export interface Plan {
  file: string;
  /** Where its first page is now. */
  url: string;
  steps: ReplayStep[];
  recording: Recording;
  notes: string[];
}

export interface Replayed {
  file: string;
  steps: ReplayEntry[];
  notes: string[];
  /** Those of the recording and of the run, which no report may repeat. */
  credentials?: Credential[];
  /** Why it could not be replayed. */
  problem?: string;
}

export async function planOf(file: string, { baseUrl = '', learn }: ReplayFlags): Promise<Plan> {
  progress(`Reading ${file}`);
  const recording = await openRecording(file);
  const { log, header, problems } = recording;
  const all = log.model.rows.filter((row) => row.kind === 'call');
  const calls = all.filter(({ caller }) => caller !== 'probe');
  const lost = log.model.totals.calls - all.length;
  if (problems.length > 0) throw new Error(`Could not read all of ${file}: ${problems.join(' ')}`);
  if (header.shared) throw new Error(`${file} was exported for sharing, so its arguments are only placeholders.`);
  if (lost > 0)
    throw new Error(`${file} has a gap where ${plural(lost, 'call')} should be. Press Clear, and record again.`);
  // Whoever tries a replay in the panel, ignores a difference and then exports, has that replay in the file too.
  const count = calls.findLastIndex(({ run }) => !run?.startsWith(REPLAY_RUN)) + 1 || calls.length;
  const notes =
    count < calls.length ? [`Left out: the last ${plural(calls.length - count, 'call')}, which a replay made.`] : [];
  const steps = replaySteps(log, calls.slice(0, count));
  if (!steps[0]) throw new Error(`${file} holds no calls to replay.`);
  const url = relocate(steps[0].url, steps[0].url, baseUrl);
  if (!url) throw new Error(`${file} was not recorded on an http or https page.`);
  if (learn) await requireWritable(file);
  return { file, url, steps, recording, notes };
}

/** Why the answer to a question is no. */
function refusalOf(question: ReplayQuestion, { baseUrl, destructive }: ReplayFlags): string | undefined {
  if ('run' in question) return destructive ? undefined : 'It is destructive, so it runs only with --destructive.';
  const isUnderBase = !baseUrl || webUrl(question.open)?.origin === webUrl(baseUrl)?.origin;
  return isUnderBase ? undefined : `It was recorded on ${question.open}, which is outside --base-url.`;
}

/** Only the header changes, so every event stays as it was written. */
async function saveChoices(file: string, header: Header): Promise<void> {
  const bytes = await readFile(file);
  await writeWhole(
    file,
    new Blob([recordingLine(header), bytes.subarray(bytes.indexOf('\n', bytes.indexOf('{')) + 1)]),
  );
}

export async function replayPlan(tab: Tab, plan: Plan, flags: ReplayFlags): Promise<Replayed> {
  const { file, url, steps } = plan;
  const { log, header } = plan.recording;
  let choices: ReplayChoices = header.replay ?? {};
  const notes = [`On ${url}`, ...(await openPage(tab, url)), ...plan.notes];
  if (countRegistered(tab.session.model) === 0) notes.push(`The page has no tools. ${await whyEmpty(tab)}`);
  let refusal: string | undefined;
  const replay = new Replay(steps, tab.session, {
    signal: new AbortController().signal,
    start: 'opened',
    baseUrl: flags.baseUrl ?? '',
    callLimit: OVERDUE_CALL_MS,
    choices: () => choices,
    confirm: async (question) => !(refusal = refusalOf(question, flags)),
    learn: flags.learn ? (learnt) => (choices = learnt) : undefined,
    person: personAt(tab.page),
    onState({ index, step, state }) {
      if (refusal && 'reason' in state) state.reason = refusal;
      refusal = undefined;
      progress(`Step ${index + 1} of ${steps.length}: ${step.call.name}`);
    },
  });
  await replay.run();
  const learnt = choices.ignored?.slice(header.replay?.ignored?.length ?? 0) ?? [];
  if (learnt.length > 0) await saveChoices(file, { ...header, replay: choices });
  if (flags.learn)
    notes.push(
      `Learnt ${plural(learnt.length, 'place')}.`,
      ...learnt.map((mark) => `From now on, allows ${describeMark(mark)}.`),
    );
  return { file, steps: replay.entries, notes, credentials: [log, tab.session.log].flatMap(knownCredentials) };
}
