import { Writable } from 'node:stream';
import { setImmediate as nextTurn, setTimeout as sleep } from 'node:timers/promises';
import { serveStdio, StdioServerTransport } from '@modelcontextprotocol/server/stdio';
import { type BrowserFlags, withTab } from '../shared/browser.ts';
import { complain, writeOutput } from '../shared/terminal.ts';
import { createServer } from './server.ts';
import { ServedPage } from './served-page.ts';

/** Once the client has gone, a launch or a --setup module is waited for no longer. Exiting kills the browser. */
const LEAVE_LIMIT_MS = 5000;

/** Resolves when the client has gone and the browser is closed. Rejects if the page cannot be opened, or is lost. */
export async function serve(url: string, flags: BrowserFlags & { readOnly?: boolean }): Promise<void> {
  const page = new ServedPage(url);
  const output = new Writable({ write: (chunk: Buffer, _encoding, done) => void writeOutput(chunk, done) });
  const transport = new StdioServerTransport(process.stdin, output);
  // The handshake is answered at once, while the browser starts. Other requests wait for the page.
  serveStdio(({ era }) => createServer(page, { era, readOnly: flags.readOnly === true }), {
    transport,
    onerror: ({ message }) => complain(message),
  });
  const left = new Promise<void>((resolve) => {
    const { onclose } = transport;
    // oxlint-disable-next-line unicorn/prefer-add-event-listener -- A transport has only this property.
    transport.onclose = () => (onclose?.(), resolve());
  });
  const serving = withTab(flags, url, (tab) => Promise.race([left, page.keepIn(tab)]));
  try {
    await Promise.race([serving, left.then(() => sleep(LEAVE_LIMIT_MS))]);
  } catch (error) {
    // A client shows the answer to its request more readily than a server's standard error.
    page.fail(error);
    await nextTurn();
    throw error;
  }
}
