import { readFile } from 'node:fs/promises';
import { messageOf, plural } from '../../common/text.ts';
import type { Header, ReplayChoices } from '../../engine/recording/format.ts';
import type { Recording } from '../../engine/recording/read.ts';
import { recordingLine } from '../../engine/recording/write.ts';
import { relocate, webUrl } from '../../engine/replay/addresses.ts';
import { describeMark } from '../../engine/replay/differences.ts';
import { Replay, REPLAY_RUN, type ReplayQuestion } from '../../engine/replay/replay.ts';
import { type ReplayStep, replaySteps, usesNative } from '../../engine/replay/steps.ts';
import { knownCredentials } from '../../engine/report/known-credentials.ts';
import { OVERDUE_CALL_MS } from '../../events/limits.ts';
import { personAt } from '../library/person.ts';
import { requireWritable, writeWhole } from '../write-whole.ts';
import { concludeReplays, type Replayed } from './replay-report.ts';
import { addBrowserFlags, type BrowserFlags, type Tab } from './shared/browser.ts';
import { openRecording, urlOf } from './shared/inputs.ts';
import { countRegistered, openPage, visitEach, whyEmpty } from './shared/open-page.ts';
import { type Format, formatOption } from './shared/report.ts';
import type { Subcommand } from './shared/subcommand.ts';
import { progress } from './shared/terminal.ts';

interface Flags extends BrowserFlags {
  format: Format;
  baseUrl?: string;
  destructive?: boolean;
  learn?: boolean;
}

/** A recording that can be replayed. */
interface Plan extends Omit<Recording, 'problems'> {
  file: string;
  /** Where its first page is now. */
  url: string;
  steps: ReplayStep[];
  notes: string[];
}

async function planOf(file: string, { baseUrl = '', learn }: Flags): Promise<Plan> {
  progress(`Reading ${file}`);
  const { log, header, problems } = await openRecording(file);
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
  return { file, url, steps, log, header, notes };
}

/** Yes, or else why not. */
function answerTo(question: ReplayQuestion, { baseUrl, destructive }: Flags): true | string {
  if ('run' in question) return destructive || 'It is destructive, so it runs only with --destructive.';
  const isUnderBase = !baseUrl || webUrl(question.open)?.origin === webUrl(baseUrl)?.origin;
  return isUnderBase || `It was recorded on ${question.open}, which is outside --base-url.`;
}

/** Only the header changes, so every event stays as it was written. */
async function saveChoices(file: string, header: Header): Promise<void> {
  const bytes = await readFile(file);
  const events = bytes.subarray(bytes.indexOf('\n', bytes.indexOf('{')) + 1);
  await writeWhole(file, new Blob([recordingLine(header), events]));
}

async function replayPlan(tab: Tab, plan: Plan, flags: Flags): Promise<Replayed> {
  const { file, url, steps, log, header } = plan;
  let choices: ReplayChoices = header.replay ?? {};
  const notes = [`On ${url}`, ...(await openPage(tab, url)), ...plan.notes];
  if (countRegistered(tab.session.model) === 0) notes.push(`The page has no tools. ${await whyEmpty(tab)}`);
  const replay = new Replay(steps, tab.session, {
    signal: new AbortController().signal,
    start: 'opened',
    baseUrl: flags.baseUrl ?? '',
    callLimit: OVERDUE_CALL_MS,
    choices: () => choices,
    confirm: async (question) => answerTo(question, flags),
    learn: flags.learn ? (learnt) => (choices = learnt) : undefined,
    person: personAt(tab.page),
    onState: ({ index, step }) => progress(`Step ${index + 1} of ${steps.length}: ${step.call.name}`),
  });
  await replay.run();
  const learnt = choices.ignored?.slice(header.replay?.ignored?.length ?? 0) ?? [];
  if (learnt.length > 0) await saveChoices(file, { ...header, replay: choices });
  if (flags.learn) notes.push(`Learnt ${plural(learnt.length, 'place')}.`);
  notes.push(...learnt.map((mark) => `From now on, allows ${describeMark(mark)}.`));
  return { file, steps: replay.entries, notes, credentials: [log, tab.session.log].flatMap(knownCredentials) };
}

function failed({ file }: { file: string }, error: unknown): Replayed {
  return { file, steps: [], notes: [], problem: messageOf(error) };
}

/** In the order given. A file that cannot be replayed does not stop the rest. */
async function replayAll(files: string[], flags: Flags): Promise<Replayed[]> {
  const results: Replayed[] = [];
  const plans: Plan[] = [];
  for (const file of files) {
    await planOf(file, flags).then(
      (plan) => plans.push(plan),
      (error: unknown) => results.push(failed({ file }, error)),
    );
  }
  const native = plans.some(({ steps }) => usesNative(steps));
  results.push(...(await visitEach({ ...flags, native }, plans, (tab, plan) => replayPlan(tab, plan, flags), failed)));
  return results.sort((a, b) => files.indexOf(a.file) - files.indexOf(b.file));
}

export default {
  summary: 'Run the calls of recordings again, and fail on what differs.',
  define(command) {
    command.argument('<file...>', 'a recording, as the panel exports it');
    command.option('--base-url <url>', 'where the site is now, if not where it was recorded', urlOf);
    command.option('--destructive', 'also run tools that are marked destructive').addOption(formatOption());
    command.option('--learn', 'take the site to be healthy, and save in each file the places that vary');
    addBrowserFlags(command).addHelpText(
      'after',
      '\nExit 0: every step was the same. 1: a step differed, was unsure or did not run. 2: it could not run.',
    );
  },
  async run(command) {
    const flags = command.opts<Flags>();
    return concludeReplays(flags.format, await replayAll([...new Set(command.args)], flags));
  },
} satisfies Subcommand;
