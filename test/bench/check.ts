import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { serveDemo } from '../../src/node/launcher/demo-server.ts';

const ONLY_LOAD = `import { launchBrowser } from './lib/launcher/browser.js';
const { browser, close } = await launchBrowser();
await (await browser.pages())[0].goto(process.argv[1]);
await close();`;

/** `webmcp-lens check` on the demo, against a process that only starts the browser and loads the page. */
export async function checkCommand() {
  const demo = await serveDemo();
  const time = async (...args: string[]) => {
    const start = performance.now();
    await promisify(execFile)(process.execPath, [...args, demo.url]);
    return performance.now() - start;
  };
  try {
    const load = await time('--input-type=module', '--eval', ONLY_LOAD);
    const check = await time('lib/launcher/cli.js', 'check');
    return { load, check, extra: check - load };
  } finally {
    await demo.close();
  }
}
