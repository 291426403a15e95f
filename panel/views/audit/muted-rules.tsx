import type { VNode } from 'preact';
import { formatNumber } from '../../../src/common/format.ts';
import { Icon } from '../../components/icon.tsx';
import { useStore } from '../../store/store.ts';

/** Always in sight while any rule is muted, so that a quiet audit is never mistaken for a clean one. */
export function MutedRules(): VNode | null {
  const { allFindings, setMuted, settings } = useStore();
  const { mutedRules } = settings.value;
  if (mutedRules.length === 0) return null;
  return (
    <div class="bar muted-rules" role="group" aria-label="Muted rules">
      <span class="muted">Muted</span>
      {mutedRules.map((id) => {
        const { length } = allFindings.value.filter(({ rule }) => rule.id === id);
        return (
          <button key={id} type="button" class="chip" title="Unmute this rule" onClick={() => setMuted(id, false)}>
            <span class="unseen">Unmute </span>
            {id} {length > 0 && <span class="muted">{formatNumber(length)}</span>} <Icon name="close" />
          </button>
        );
      })}
    </div>
  );
}
