import { afterEach, expect, test, vi } from 'vitest';
import { complain, endProgress, progress } from '../../../src/node/commands/shared/terminal.ts';

function watchStderr(isTTY) {
  vi.useFakeTimers();
  vi.stubEnv('TERM', 'xterm');
  const written = [];
  const stderr = { isTTY, columns: 20, write: (text) => written.push(text) };
  vi.spyOn(process, 'stderr', 'get').mockReturnValue(stderr);
  return written;
}

afterEach(() => {
  vi.restoreAllMocks();
  vi.unstubAllEnvs();
  vi.useRealTimers();
});

test('a log gets a line for a milestone, and one for every 15 s of a slow step', () => {
  const written = watchStderr(false);
  progress('Page 1 of 2', { milestone: true });
  progress('Quick');
  vi.advanceTimersByTime(14_000);
  progress('Slow');
  vi.advanceTimersByTime(30_000);
  endProgress();
  vi.advanceTimersByTime(30_000);
  expect(written).toEqual(['Page 1 of 2…\n', 'Slow…\n', 'Slow…\n']);
});

test('a terminal gets each step on one line that fits, which is erased before a problem', () => {
  const written = watchStderr(true);
  progress('Starting');
  progress('Opening a page with a long address');
  complain('No server.');
  const erase = '\r\u001b[K';
  expect(written).toEqual(['Starting…', erase, 'Opening a page wit…', erase, 'webmcp-lens: No server.\n']);
});
