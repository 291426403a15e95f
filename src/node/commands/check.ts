import { dirname } from 'node:path';
import { Option } from 'commander';
import { dig } from '../../common/json.ts';
import { messageOf } from '../../common/text.ts';
import { PROBE_SCOPES } from '../../engine/probe/result.ts';
import type { Config } from '../library/types.ts';
import { applyBaseline, type BaselineFlags, openBaseline } from './check/baseline.ts';
import { applyConfig } from './check/config.ts';
import { applyRules, checkJson, checkReport, FAILING, type FailOn, locateSources } from './check/report.ts';
import { type Checked, checkPage, checkRecording, isFile, unchecked } from './check/targets.ts';
import { addBrowserFlags, type BrowserFlags } from './shared/browser.ts';
import { loadScript, urlOf } from './shared/inputs.ts';
import { visitEach } from './shared/open-page.ts';
import { conclude, type Format, formatOption } from './shared/report.ts';
import { Repository } from './shared/repository.ts';
import type { Subcommand } from './shared/subcommand.ts';

interface Flags extends BrowserFlags, BaselineFlags, Pick<Config, 'exercise' | 'probe' | 'rules' | 'ignore'> {
  config?: string | false;
  failOn: FailOn;
  format: Format;
}

/** In the order given. A target that cannot be checked does not stop the rest. */
async function checkAll(given: string[], flags: Flags): Promise<Checked[]> {
  const files = new Set(given.filter(isFile));
  const addresses = new Map(given.map((address) => [files.has(address) ? address : urlOf(address), address]));
  const pages = [...addresses].flatMap(([url, address]) => (files.has(url) ? [] : { url, address }));
  await loadScript('--setup', flags.setup);
  const exercise = await loadScript('--exercise', flags.exercise);
  const baseline = await openBaseline(flags);
  const results: Checked[] = [];
  for (const file of files)
    results.push(await checkRecording(file, baseline !== undefined).catch((error: unknown) => unchecked(file, error)));
  const failed = ({ url, address }: { url: string; address: string }, error: unknown): Checked => {
    const mayBeFile = dig(error, 'code') === 'ERR_NAME_NOT_RESOLVED' && !address.includes('://');
    return unchecked(url, mayBeFile ? `${messageOf(error)} There is no file ${address} either.` : error);
  };
  const visit = { ...flags, exercise };
  results.push(...(await visitEach(flags, pages, (tab, { url }) => checkPage(tab, url, visit), failed)));
  if (baseline) await applyBaseline(baseline, results);
  const order = [...addresses.keys()];
  return results.sort((a, b) => order.indexOf(a.target) - order.indexOf(b.target));
}

export default {
  summary: 'Audit pages or recordings, and fail on what is found.',
  define(command) {
    const failOn = new Option('--fail-on <severity>', 'the mildest finding that fails').choices(Object.keys(FAILING));
    command.argument('[target...]', 'a URL, such as localhost:3000, or a recording. Default: the config’s targets');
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
    const results = await checkAll(command.args, flags);
    locateSources(results, repository);
    const leftOut = applyRules(results, flags);
    const report = checkReport(results, leftOut, flags.failOn);
    return conclude(flags.format, report, checkJson(results, leftOut), repository);
  },
} satisfies Subcommand;
