import type { VNode } from 'preact';
import { surfaceOf } from '../../src/model/surface.ts';
import { clip, formatNumber, plural } from '../components/format.ts';
import { shownModel } from '../store/log.ts';
import { filterTimeline } from '../store/navigation.ts';

export function Footer(): VNode {
  const model = shownModel();
  const { tools, resources, runtimes } = surfaceOf(model);
  const { calls, failed, changes } = model.totals;
  const failures = `${formatNumber(failed)} failed`;
  return (
    <footer class="footer" data-testid="totals">
      <span>{clip(runtimes.join(' + '), 80) || 'no runtime'}</span> · <span>{plural(tools.length, 'tool')}</span> ·{' '}
      <span>{plural(resources.length, 'resource')}</span> · <span>{plural(calls, 'call')}</span> ·{' '}
      {failed > 0 ? (
        <button type="button" class="link error" onClick={() => filterTimeline('status:failed')}>
          {failures}
        </button>
      ) : (
        <span>{failures}</span>
      )}{' '}
      · <span>{plural(changes, 'change')}</span>
    </footer>
  );
}
