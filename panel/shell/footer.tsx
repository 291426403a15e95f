import type { VNode } from 'preact';
import { formatNumber, plural } from '../../src/common/format.ts';
import { clip } from '../../src/common/text.ts';
import { surfaceOf } from '../../src/engine/model/surface.ts';
import { Button } from '../components/button.tsx';
import { useStore } from '../store/store.ts';

export function Footer(): VNode {
  const { filterTimeline, shownModel } = useStore();
  const model = shownModel();
  const { tools, resources, runtimes } = surfaceOf(model);
  const { calls, failed, changes } = model.totals;
  const runtime = clip(runtimes.join(' + '), 80) || 'no runtime';
  const failures = `${formatNumber(failed)} failed`;
  return (
    <footer class="footer" data-testid="totals">
      <span class="ellipsis" title={runtime}>
        {runtime}
      </span>{' '}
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
