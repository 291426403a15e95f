import { beforeAll, describe, expect, test } from 'vitest';
import { findingsIn } from '../../src/engine/audit/auditor.ts';
import { attachSession } from '../../src/node/library/lens.ts';
import { useBrowser } from '../support/browsers.ts';
import { bundle } from '../support/bundle.ts';
import { polyfillTag } from '../support/site.ts';
import { scriptOf } from './corpus/kit.ts';
import { STATE_TWINS } from './corpus/state.ts';
import { TOOL_TWINS } from './corpus/tools.ts';

// For each rule, a faulty page that raises it and nothing else, and a healthy twin that raises nothing.

const CORPUS = [...STATE_TWINS, ...TOOL_TWINS].map((twins, index) => ({ ...twins, id: `case${index + 100}` }));

/** Lets time pass on a clock that runs as fast as it can. */
async function runClock(page, budget) {
  const client = await page.createCDPSession();
  const expired = new Promise((resolve) => client.once('Emulation.virtualTimeBudgetExpired', resolve));
  await client.send('Emulation.setVirtualTimePolicy', { policy: 'advance', budget });
  await expired;
}

describe.each([...new Set(CORPUS.map(({ polyfill }) => polyfill))])('with the polyfill %s', (polyfill) => {
  const tabs = useBrowser({ native: !polyfill });
  const cases = CORPUS.filter((twins) => twins.polyfill === polyfill);
  const found = {};

  async function audit(twin) {
    const scripts = cases.map((twins) => scriptOf(twins.id, twins[twin])).join('');
    const library = await bundle('test/browser/corpus/frameworks.ts', 'lib');
    const edge = `<script>window.process = { env: { NODE_ENV: 'development' } }</script>
      <script src="${tabs.site.add(library, { path: '/lib.js' })}"></script>
      <script>lib.installEdgeResources(document.modelContext, () => true)</script>`;
    const hasEdge = !polyfill || polyfill === 'global-5';
    const page = await tabs.visit();
    const { lens, session } = await attachSession(page);
    await page.goto(tabs.site.add(`<body>${polyfillTag(polyfill)}${hasEdge ? edge : ''}${scripts}`));
    await session.settle();
    for (const { id, runs = [] } of cases) for (const input of runs) await lens.run(id, input);
    for (const button of await page.$$('button')) await button.click();
    // Only the native cases need the hook's long waits.
    await runClock(page, polyfill ? 2000 : 40_000);
    // Any answer brings the last events. `sync` would first list the forms, which the stopped clock prevents.
    for (const { id } of session.model.open) await session.request(id, '', 'ping');
    const findings = findingsIn(session.log);
    await page.close();
    return findings;
  }

  beforeAll(async () => {
    for (const twin of ['faulty', 'healthy']) found[twin] = await audit(twin);
  });

  test.each(cases)('$rule: $about', ({ id, rule, subject = id }) => {
    const own = (twin) => found[twin].filter((finding) => finding.subject.name.includes(subject));
    expect(
      [...new Set(own('faulty').map((finding) => finding.rule.id))],
      own('faulty')[0]?.occurrences[0].text,
    ).toEqual([rule]);
    expect(own('healthy').map((finding) => `${finding.rule.id}: ${finding.occurrences[0].text}`)).toEqual([]);
  });

  test('the healthy page has no finding at all', () => expect(found.healthy.map(({ key }) => key)).toEqual([]));
});
