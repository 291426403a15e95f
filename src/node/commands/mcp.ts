import { addBrowserFlags, type BrowserFlags } from './shared/browser.ts';
import { urlOf } from './shared/inputs.ts';
import { EXIT, type Subcommand } from './shared/subcommand.ts';

export default {
  summary: 'Serve a page’s tools and resources to an MCP client over stdio.',
  define(command) {
    command.argument('<url>', 'the page, such as localhost:3000');
    addBrowserFlags(command).option('--read-only', 'list and allow only the tools that are marked read-only');
    command.addHelpText('after', '\nIt runs until the client closes standard input. Exit 2: it could not run.');
  },
  async run(command) {
    const url = urlOf(command.args[0] ?? '');
    // The help loads every command, and the SDK is large.
    const { serve } = await import('./mcp/server.ts');
    await serve(url, command.opts<BrowserFlags & { readOnly?: boolean }>());
    return EXIT.passed;
  },
} satisfies Subcommand;
