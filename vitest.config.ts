import { defineConfig } from 'vitest/config';
import { BaseSequencer, type TestSpecification } from 'vitest/node';

/** These give the hook a fake clock and page as it loads, so each file needs its modules afresh. */
const SIMULATED = 'test/unit/resources/{findings,speeds}.test.ts';

/** These spend much of their time on the product's own waits, such as for a push that is due. */
const WAITING =
  /browser\/(baseline|check|corpus|listing|mcp-resources|mcp-server|replay|resources|resource-findings)\./;

/** They go first, while `npm test` still has unit tests to fill their idle time. */
class WaitingFirst extends BaseSequencer {
  override async sort(files: TestSpecification[]): Promise<TestSpecification[]> {
    const rank = ({ moduleId }: TestSpecification): number => (WAITING.test(moduleId) ? 0 : 1);
    return (await super.sort(files)).toSorted((a, b) => rank(a) - rank(b));
  }
}

export default defineConfig({
  test: {
    maxWorkers: 2,
    sequence: { sequencer: WaitingFirst },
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
