import { InvalidArgumentError } from 'commander';
import type { ToolFlags } from './mcp/served-tools.ts';
import { addBrowserFlags, type BrowserFlags } from './shared/browser.ts';
import { urlOf } from './shared/inputs.ts';
import { EXIT, type Subcommand } from './shared/subcommand.ts';

/** Most clients give up after 60 s, and then the agent learns nothing. */
const TIMEOUT = 40;

function seconds(given: string): number {
  if (Number(given) > 0 && Number(given) <= 86_400) return Number(given);
  throw new InvalidArgumentError('Give a number of seconds, up to a day.');
}

export default {
  summary: 'Serve a page’s tools and resources to an MCP client over stdio.',
  define(command) {
    command.argument('<url>', 'the page, such as localhost:3000');
    addBrowserFlags(command).option('--read-only', 'list and allow only the tools that are marked read-only');
    command.option('--timeout <seconds>', 'how long a call may take before it is cancelled', seconds, TIMEOUT);
    command.addHelpText('after', '\nIt runs until the client closes standard input. Exit 2: it could not run.');
  },
  async run(command) {
    const url = urlOf(command.args[0] ?? '');
    // The help loads every command, and the SDK is large.
    const { serve } = await import('./mcp/server.ts');
    await serve(url, command.opts<BrowserFlags & ToolFlags>());
    return EXIT.passed;
  },
} satisfies Subcommand;
