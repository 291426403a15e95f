// Gets a browser for the tests if there is none.
import { messageOf } from '../src/common/text.ts';
import { ensureBrowser } from '../src/node/launcher/install-browser.ts';

await ensureBrowser(['chromium-headless-shell']).catch((error: unknown) => {
  console.error(messageOf(error));
  process.exitCode = 1;
});
// A download that was given up on must not keep Node alive.
process.exit();
