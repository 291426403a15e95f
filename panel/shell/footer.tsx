import type { VNode } from 'preact';
import { formatNumber, plural } from '../../src/common/format.ts';
import { clip } from '../../src/common/text.ts';
import { trialVerdict } from '../../src/engine/model/origin-trial.ts';
import { surfaceOf } from '../../src/engine/model/surface.ts';
import type { PageDocument } from '../../src/engine/model/types.ts';
import { Button } from '../components/button.tsx';
import { useStore } from '../store/store.ts';

/** What turned WebMCP on here. Undefined where that is not known, as in a recording from before tokens were read. */
function whyOn(document: PageDocument, hasFlag: boolean | undefined): string | undefined {
  const verdict = trialVerdict(document);
  if (document.native === undefined) return undefined;
  if (!document.native) return 'polyfill';
  if (verdict?.status === 'valid') return `trial token until ${verdict.lastDay}`;
  if (hasFlag ?? document.trial?.header) return 'flag';
  return hasFlag === false ? 'trial token' : undefined;
}

export function Footer(): VNode {
  const { filterTimeline, platform, recording, shownModel } = useStore();
  const model = shownModel();
  const { tools, resources, runtimes, top } = surfaceOf(model);
  const { calls, failed, changes } = model.totals;
  const runtime = clip(runtimes.join(' + '), 80) || 'no runtime';
  const inUse = top?.runtimes.length ? top : tools[0]?.document;
  const reason = inUse && whyOn(inUse, recording.value ? undefined : platform.hasWebMcpFlag);
  const failures = `${formatNumber(failed)} failed`;
  return (
    <footer class="footer" data-testid="totals">
      <span class="ellipsis" title={runtime}>
        {runtime}
      </span>{' '}
      {reason && !runtime.includes(reason) && (
        <span class="ellipsis" title={reason}>
          ({reason})
        </span>
      )}{' '}
      <span class="totals">
        · {plural(tools.length, 'tool')} · {plural(resources.length, 'resource')} · {plural(calls, 'call')} ·{' '}
        {failed > 0 ? (
          <Button text={failures} look="link quiet error" onClick={() => filterTimeline('status:failed')} />
        ) : (
          failures
        )}{' '}
        · {plural(changes, 'change')}
      </span>
    </footer>
  );
}
