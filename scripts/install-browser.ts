// Gets a browser for the tests if there is none.
import { runCommand } from '../src/node/launcher/errors.ts';
import { ensureBrowser } from '../src/node/launcher/install-browser.ts';

await runCommand(() => ensureBrowser(['chromium-headless-shell']));
