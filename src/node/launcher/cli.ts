#!/usr/bin/env node
import { InvalidArgumentError } from 'commander';
import { urlOf } from '../commands/shared/inputs.ts';
import { addLaunchFlags, EXIT, runProgram, type Subcommand } from '../commands/shared/subcommand.ts';

const DEFAULT_SCREENSHOT = 'webmcp-lens.png';
const hasDisplay = ['darwin', 'win32'].includes(process.platform) || process.env.DISPLAY || process.env.WAYLAND_DISPLAY;

function pictureFile(name: string): string {
  if (/^$|^-|^https?:\/\//.test(name)) throw new InvalidArgumentError('Give a file name, such as panel.png.');
  return name;
}

const launcher: Subcommand = {
  summary: 'Opens a browser with WebMCP on, WebMCP Lens loaded and DevTools on the WebMCP tab.',
  define(command) {
    command.argument('[url]', 'your site, such as localhost:3000. Without one, the demo shop opens');
    command.option(
      '--screenshot <file>',
      'run headless: print what the panel recorded, save a picture and exit. It never runs a tool of your site. ' +
        `With no display this is the default, and the file is ${DEFAULT_SCREENSHOT}`,
      pictureFile,
    );
    addLaunchFlags(command).addHelpText(
      'after',
      '\nEach command has its own --help. Set CHROME_PATH to choose the browser.',
    );
  },
  async run(command) {
    const [address] = command.args;
    // npm keeps for itself any option that comes before "--", and passes on only its value.
    if (address && /^[^:]*\.(png|jpe?g|webp)$/i.test(address)) {
      command.error(`To save ${address}, write --screenshot before it; with npm, npm start -- --screenshot ${address}`);
    }
    const flags = { ...(!hasDisplay && { screenshot: DEFAULT_SCREENSHOT }), ...command.opts() };
    // Puppeteer is slow to load, and several commands do without it.
    const { visit } = await import('./visit.ts');
    await visit(address === undefined ? undefined : urlOf(address), flags);
    return EXIT.passed;
  },
};

await runProgram(launcher, {
  check: () => import('../commands/check.ts'),
  replay: () => import('../commands/replay.ts'),
  mcp: () => import('../commands/mcp.ts'),
  tap: () => import('../commands/tap.ts'),
  message: () => import('../commands/message.ts'),
});
