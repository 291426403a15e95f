#!/usr/bin/env node
import { resolve } from 'node:path';
import project from '../../../package.json' with { type: 'json' };
import { runAnySubcommand, subcommandHelp } from '../subcommands.ts';
import { serveDemo } from './demo-server.ts';
import { runCommand } from './errors.ts';
import { HELP, hasDisplay, parseOptions } from './options.ts';
import { checkWritable } from './screenshot.ts';

await runAnySubcommand(process.argv.slice(2));

await runCommand(async () => {
  const options = parseOptions(process.argv.slice(2), hasDisplay(process.platform, process.env));
  if (options.help) return console.log(`${HELP}\n\n${await subcommandHelp()}`);
  if (options.version) return console.log(project.version);

  const screenshot = options.screenshot && resolve(options.screenshot);
  if (screenshot) checkWritable(screenshot);
  // Puppeteer is slow to load, and several commands do without it.
  const [{ ensureBrowser }, { visit }] = await Promise.all([import('./install-browser.ts'), import('./visit.ts')]);
  await ensureBrowser();
  if (options.url) return visit({ url: options.url, isDemo: false, screenshot });

  const demo = await serveDemo();
  try {
    await visit({ url: demo.url, isDemo: true, screenshot });
  } finally {
    await demo.close();
  }
});
