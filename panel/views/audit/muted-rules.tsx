import type { VNode } from 'preact';
import { formatNumber } from '../../../src/common/format.ts';
import { Icon } from '../../components/button.tsx';
import { useStore } from '../../store/store.ts';

/** The button that calls this is about to go, and would take the focus with it. */
export function useMuting(): (id: string, isMuted: boolean) => void {
  const { setMuted } = useStore();
  return (id, isMuted) => {
    setMuted(id, isMuted);
    requestAnimationFrame(() => {
      const next = document.querySelector('main [role=grid]') ?? document.querySelector('main input[type=search]');
      if (next instanceof HTMLElement) next.focus();
    });
  };
}

/** Always in sight while any rule is muted, so that a quiet audit is never mistaken for a clean one. */
export function MutedRules(): VNode | null {
  const { allFindings, settings } = useStore();
  const setMuted = useMuting();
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
