import { messageOf } from '../../common/text.ts';
import { usesNative } from '../../engine/replay/steps.ts';
import { type Plan, planOf, type Replayed, type ReplayFlags, replayPlan } from './replay/replay-file.ts';
import { replayData, replayReport } from './replay/report.ts';
import { addBrowserFlags, type BrowserFlags } from './shared/browser.ts';
import { urlOf } from './shared/inputs.ts';
import { visitEach } from './shared/open-page.ts';
import { conclude, type Format, formatOption } from './shared/report.ts';
import type { Subcommand } from './shared/subcommand.ts';

interface Flags extends BrowserFlags, ReplayFlags {
  format: Format;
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
    const results = await replayAll([...new Set(command.args)], flags);
    return conclude(flags.format, replayReport(results), replayData(results));
  },
} satisfies Subcommand;
