import { defineConfig } from 'vitest/config';

/** These give the hook a fake clock and page as it loads, so each file needs its modules afresh. */
const SIMULATED = 'test/unit/resources/{findings,speeds}.test.ts';

const WITH_BROWSERS = {
  // A worker keeps its modules from one file to the next, and with them its browsers.
  isolate: false,
  testTimeout: 120_000,
  hookTimeout: 120_000,
  expect: { poll: { timeout: 30_000, interval: 100 } },
};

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
          ...WITH_BROWSERS,
          name: 'browser',
          include: ['test/browser/**/*.test.ts'],
          globalSetup: ['test/support/global-setup.ts', 'test/support/views/serve.ts'],
        },
      },
      {
        extends: true,
        test: {
          ...WITH_BROWSERS,
          name: 'standalone',
          include: ['test/standalone/**/*.test.ts'],
          globalSetup: 'test/support/global-setup.ts',
        },
      },
    ],
  },
});
