import { messageOf } from '../../common/text.ts';
import { webUrl } from '../../engine/replay/addresses.ts';
import { usesNative } from '../../engine/replay/steps.ts';
import { type Plan, planOf, type Replayed, type ReplayFlags, replayPlan } from './replay/replay-file.ts';
import { replayData, replayReport } from './replay/report.ts';
import { addBrowserFlags, type BrowserFlags, whileAlive } from './shared/browser.ts';
import { urlOf } from './shared/inputs.ts';
import { visitEach } from './shared/open-page.ts';
import { type Format, formatOption, printReport } from './shared/report.ts';
import { conclude, type Subcommand } from './shared/subcommand.ts';
import { progress } from './shared/terminal.ts';

interface Flags extends BrowserFlags, ReplayFlags {
  format: Format;
}

/** In the order given. A file that cannot be replayed does not stop the rest. */
async function replayAll(files: string[], flags: Flags): Promise<Replayed[]> {
  const results = new Map<string, Replayed>();
  const plans: Plan[] = [];
  const fail = (file: string, error: unknown): unknown =>
    results.set(file, { file, steps: [], notes: [], problem: messageOf(error) });
  for (const file of files) {
    await planOf(file, flags).then(
      (plan) => plans.push(plan),
      (error: unknown) => fail(file, error),
    );
  }
  const native = plans.some(({ steps }) => usesNative(steps));
  await visitEach({ ...flags, native }, plans, (tab, plan, index) => {
    if (plans.length > 1) progress(`[${index + 1}/${plans.length}] ${plan.file}`, { milestone: true });
    return whileAlive(tab, replayPlan(tab, plan, flags)).then(
      (result) => results.set(plan.file, result),
      (error: unknown) => fail(plan.file, error),
    );
  });
  return files.flatMap((file) => results.get(file) ?? []);
}

function baseUrlOf(address: string): string {
  const url = urlOf(address);
  if (webUrl(url)) return url;
  throw new Error(`--base-url must be an http or https address, but is ${address}.`);
}

export default {
  summary: 'Run the calls of recordings again, and fail on what differs.',
  define(command) {
    command.argument('<file...>', 'a recording, as the panel exports it');
    command.option('--base-url <url>', 'where the site is now, if not where it was recorded', baseUrlOf);
    command.option('--destructive', 'also run tools that are marked destructive').addOption(formatOption());
    command.option('--learn', 'take the site to be healthy, and save in each file the places that vary');
    addBrowserFlags(command).addHelpText(
      'after',
      '\nExit 0: every step was the same. 1: a step differed, was unsure or did not run. 2: it could not run.',
    );
  },
  async run(command) {
    const flags = command.opts<Flags>();
    const results = await replayAll([...new Set(command.args)], flags);
    const report = replayReport(results);
    if (results.some(({ steps }) => steps.length > 0) || flags.format === 'github') {
      await printReport(flags.format, report, replayData(results, report.passed));
    }
    return conclude(report);
  },
} satisfies Subcommand;
