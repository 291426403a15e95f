import { dirname } from 'node:path';
import { Option } from 'commander';
import { PROBE_SCOPES } from '../../engine/probe/result.ts';
import type { Config } from '../library/config.ts';
import { Baseline, type BaselineFlags } from './check/baseline.ts';
import { applyConfig } from './check/config.ts';
import { checkJson, checkReport, FAILING, type FailOn, judge } from './check/report.ts';
import { type Checked, checkPage, checkRecording, isFile, unchecked } from './check/targets.ts';
import { addBrowserFlags, type BrowserFlags, whileAlive } from './shared/browser.ts';
import { loadScript, urlOf } from './shared/inputs.ts';
import { OpenError, visitEach } from './shared/open-page.ts';
import { type Format, formatOption, printReport } from './shared/report.ts';
import { Repository } from './shared/repository.ts';
import { conclude, type Subcommand } from './shared/subcommand.ts';
import { progress } from './shared/terminal.ts';

interface Flags extends BrowserFlags, BaselineFlags, Pick<Config, 'probe' | 'rules' | 'ignore'> {
  config?: string | false;
  failOn: FailOn;
  format: Format;
}

/** In the order given. A target that cannot be checked does not stop the rest. */
async function checkAll(given: string[], flags: Flags): Promise<Checked[]> {
  const files = new Set(given.filter(isFile));
  const addresses = new Map(given.map((address) => [files.has(address) ? address : urlOf(address), address]));
  const targets = [...addresses.keys()];
  const pages = [...addresses].flatMap(([url, address]) => (files.has(url) ? [] : { url, address }));
  await loadScript('--setup', flags.setup);
  const exercise = await loadScript('--exercise', flags.exercise);
  const baseline = await Baseline.open(flags);
  const results = new Map<string, Checked>();
  const check = async (target: string, work: () => Promise<Checked>): Promise<Checked> => {
    if (targets.length > 1) progress(`[${results.size + 1}/${targets.length}] ${target}`, { milestone: true });
    const result = await work().catch((error: unknown) => unchecked(target, error));
    results.set(target, result);
    return result;
  };
  for (const file of files) {
    const result = await check(file, () => checkRecording(file));
    await baseline?.addRecording(result);
  }
  await visitEach(flags, pages, async (tab, { url, address }) => {
    const explain = (error: unknown): never => {
      const mayBeFile =
        error instanceof OpenError && error.code === 'ERR_NAME_NOT_RESOLVED' && !address.includes('://');
      throw mayBeFile ? new Error(`${error.message} There is no file ${address} either.`) : error;
    };
    const result = await check(url, () => whileAlive(tab, checkPage(tab, url, exercise, flags.probe)).catch(explain));
    baseline?.addPage(result);
  });
  await baseline?.finish();
  return targets.flatMap((target) => results.get(target) ?? []);
}

export default {
  summary: 'Audit pages or recordings, and fail on what is found.',
  define(command) {
    const failOn = new Option('--fail-on <severity>', 'the mildest finding that fails').choices(Object.keys(FAILING));
    command.argument(
      '[target...]',
      'a URL, such as localhost:3000, or a recording’s file. Default: the config’s targets',
    );
    command.option('--config <file>', 'the config file, if not webmcp-lens.config.mjs or .js in this folder');
    command.option('--no-config', 'use no config file').hook('preAction', () => applyConfig(command));
    command.addOption(failOn.default('error')).addOption(formatOption());
    addBrowserFlags(command).option('--exercise <file>', 'a module like --setup’s, run on each page to use the site');
    const probe = new Option('--probe <scope>', 'call tools with made-up input: read-only, also writing, or all');
    command.addOption(probe.choices(PROBE_SCOPES));
    command.option('--baseline <file>', 'report how the tools and resources differ from this file');
    command.option('--update', 'write the --baseline file instead');
    command.addHelpText(
      'after',
      '\nExit 0: it passed. 1: findings, or a page that is empty, asks to sign in or is not in the baseline. 2: it could not run.',
    );
  },
  async run(command) {
    const flags = command.opts<Flags>();
    const repository = new Repository(dirname(flags.config || '.'));
    const results = (await checkAll(command.args, flags)).map((result) => judge(result, flags, repository));
    const report = checkReport(results, flags.failOn);
    const hasAny = ({ problem, tools, findings }: Checked): boolean => !problem || tools.length + findings.length > 0;
    if (results.some(hasAny) || flags.format === 'github')
      await printReport(flags.format, report, checkJson(results, report.passed), repository);
    return conclude(report);
  },
} satisfies Subcommand;
