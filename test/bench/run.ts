// npm run bench -- [--runs N] [NAME...]: prints the median of each figure, with its range. Times are in ms.
import { availableParallelism, cpus, loadavg } from 'node:os';
import { parseArgs } from 'node:util';
import { LOG_EVENTS } from '../../src/events/limits.ts';
import { checkCommand } from './check.ts';
import { consoleLines } from './console.ts';
import { idlePage } from './idle-page.ts';
import { callsWithDevToolsClosed, largePush, rowOfLargePage } from './page-cost.ts';
import { transfers } from './recordings.ts';
import { callLog, feed, type Figures, firstLoad, scale, surface } from './scenarios.ts';
import { tapMemory, tapRoundTrip } from './tap.ts';

const SCENARIOS: Record<string, () => Promise<Figures>> = {
  '10k-calls/built-in': () => callLog('built-in', 10_000),
  '10k-calls/lens': () => callLog('lens', 10_000),
  '10k-calls/closed': () => callsWithDevToolsClosed(10_000),
  '5mb-result/built-in': () => callLog('built-in', 1, 'big_result'),
  '5mb-result/lens': () => callLog('lens', 1, 'big_result'),
  'scale/1k-events': () => scale(1000),
  'scale/1m-events': () => scale(LOG_EVENTS - 100, LOG_EVENTS / 4),
  'recording/100k-events': () => transfers(100_000),
  'large-push/closed': () => largePush('closed'),
  'large-push/open': () => largePush('lens'),
  'large-page/one-row': rowOfLargePage,
  '500-tools': () => surface('Tools', 'tools(500)', 'counts.tools === 502'),
  '200-resources': () => surface('Resources', 'resources(200)', 'counts.resources === 200'),
  feed: () => feed(3600),
  'console-lines': () => consoleLines(10),
  'idle-page/flag-off': () => idlePage(false),
  'idle-page/flag-on': () => idlePage(true),
  'first-load': firstLoad,
  'tap/round-trip': () => tapRoundTrip(5000),
  'tap/memory': () => tapMemory([20_000, 60_000, 100_000]),
  'check-command': checkCommand,
};

const { values, positionals } = parseArgs({
  options: { runs: { type: 'string', default: '3' } },
  allowPositionals: true,
});
const names = Object.keys(SCENARIOS).filter(
  (name) => positionals.length === 0 || positionals.some((part) => name.includes(part)),
);
const runs = Number(values.runs);
if (names.length === 0 || !(runs >= 1)) {
  console.error(`Give --runs a number from 1, and name any of: ${Object.keys(SCENARIOS).join(', ')}`);
  process.exit(2);
}

const round = (figure: number) => Number(figure.toFixed(figure < 10 ? 2 : 0)).toLocaleString('en');
const results = new Map(names.map((name): [string, Figures[]] => [name, []]));
console.log(`${availableParallelism()} cores, ${cpus()[0]?.model}, load ${round(loadavg()[0] ?? 0)} at the start`);

// Round by round, so that a slow spell of the machine falls on every scenario alike.
for (let run = 1; run <= runs; run++) {
  for (const [name, measured] of results) {
    measured.push(await SCENARIOS[name]());
    console.error(
      `run ${run}: ${name} ${JSON.stringify(measured.at(-1), (_, value) => (typeof value === 'number' ? round(value) : value))}`,
    );
  }
}

for (const [name, measured] of results) {
  console.log(`\n${name}`);
  for (const key of Object.keys(measured[0])) {
    const sorted = measured.map((figures) => figures[key]).sort((a, b) => a - b);
    const median = (sorted[Math.floor((runs - 1) / 2)] + sorted[Math.ceil((runs - 1) / 2)]) / 2;
    console.log(
      `  ${key.padEnd(16)} ${round(median).padStart(8)}   (${round(sorted[0])} to ${round(sorted[runs - 1])})`,
    );
  }
}
