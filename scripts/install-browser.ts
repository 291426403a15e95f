// Gets a browser for the tests if there is none.
import { runCommand } from '../src/launcher/errors.ts';
import { ensureBrowser } from '../src/launcher/install-browser.ts';

await runCommand(ensureBrowser);
