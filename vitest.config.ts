import { defineConfig } from 'vitest/config';

/** These give the hook a fake clock and page as it loads, so each file needs its modules afresh. */
const SIMULATED = 'test/unit/resources/{findings,speeds}.test.ts';

export default defineConfig({
  test: {
    maxWorkers: 2,
    unstubEnvs: true,
    testTimeout: 60_000,
    projects: [
      {
        extends: true,
        test: { name: 'unit', include: ['test/unit/**/*.test.ts'], exclude: [SIMULATED], isolate: false },
      },
      { extends: true, test: { name: 'simulated', include: [SIMULATED] } },
      {
        extends: true,
        test: {
          name: 'browser',
          include: ['test/browser/**/*.test.ts'],
          // A worker keeps its modules from one file to the next, and with them its browsers.
          isolate: false,
          globalSetup: 'test/support/global-setup.ts',
          testTimeout: 120_000,
          hookTimeout: 120_000,
          expect: { poll: { timeout: 30_000, interval: 100 } },
        },
      },
    ],
  },
});
